// The particles of the spread workload. Each belongs to a cell, so they do not depend on the cut.
#pragma once

#include "partitions/layout.hpp"

namespace partita::spread {

constexpr int widest_window = 8;

struct Options {
  int width;
  int per_cell;  // on average
  bool clustered;
  bool shuffled;  // within each box
  bool tiled;     // method: output
};

struct alignas(16) Particle {
  double position[3];  // in cells, from a box's low corner
  double strength;
};

// For each box, the particles whose windows reach it: its own, and copies of its neighbours'.
struct ParticleLists {
  std::vector<Particle> all;
  std::vector<std::int64_t> first;  // of each box, and the end
};

ParticleLists make_particles(const Layout& layout, const Options& options);

struct DirectSum {
  std::vector<double> cells;  // partition after partition
  double kept;  // the strength of the boxes' own particles, less what falls where no box is
};

// Computed from the definition, with neither the lists nor the kernels.
DirectSum direct_sum(const Layout& layout, const Options& options);

}  // namespace partita::spread
