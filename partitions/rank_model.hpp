// What a step would cost on any number of ranks, from the geometry and three stated speeds.
#pragma once

#include "partitions/assignment.hpp"

namespace partita {

struct ModelSpeeds {
  double latency = 2e-6;    // seconds for a message
  double bandwidth = 1e10;  // bytes a second into a rank
  double cell_rate = 5e8;   // cells a second that a rank updates, halos included
};

struct RankForecast {
  int ranks = 0;
  double imbalance = 0;            // of the costs
  std::int64_t messages = 0;       // in a step
  std::int64_t most_messages = 0;  // into one rank
  double halo_bytes = 0;
  double most_halo_bytes = 0;
  double seconds = 0;  // the slowest rank's cells, messages and bytes, with no overlap
  std::vector<double> level_imbalances = {};
};

// `costs` are the boxes', in cells.
RankForecast forecast(const Layout& layout, const NeighbourGraph& neighbours,
                      const std::vector<double>& costs, const Assignment& owners, int ranks,
                      const ModelSpeeds& speeds);

}  // namespace partita
