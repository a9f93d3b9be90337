#pragma once

#include "partitions/halo_plan.hpp"

namespace partita {

struct Neighbour {
  int partition;
  double bytes;  // exchanged in a step, both ways together
};

// For each partition, its neighbours in ascending order. The graph is symmetric and has no loops.
using NeighbourGraph = std::vector<std::vector<Neighbour>>;

NeighbourGraph neighbour_graph(const HaloPlan& plan, double bytes_per_cell);

}  // namespace partita
