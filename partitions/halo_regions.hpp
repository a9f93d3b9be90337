// Which boxes exchange cells, and how many: what partitioners and models need to know of a halo.
#pragma once

#include <optional>

#include "partitions/halo_rules.hpp"
#include "partitions/layout.hpp"

namespace partita {

// Of a share, the source of a region that it does not own.
constexpr int on_another_rank = -1;

// A block of ghost cells, all taken from one partition of the same level or a coarser one.
struct GhostRegion {
  Box cells;     // in the indices of the box that needs them
  Point ratios;  // how much coarser the source is
  int source;
  int axis;  // the first along which they lie beyond the box
};

// Ghost cells that take the mean of their children in one partition of a finer level. A cell that
// lies over several partitions is listed alone, in `run_length` consecutive regions.
struct FineGhostRegion {
  Box cells;
  int source;
  int run_length = 1;
};

// Coarse cells that become the mean of their children in one fine box.
struct CoveredRegion {
  Box cells;
  int fine;
};

struct HaloPlan {
  std::vector<std::vector<GhostRegion>> ghosts;     // for each partition
  std::vector<std::vector<CoveredRegion>> covered;  // likewise

  // For each partition. They are empty unless levels are coupled and a coarse box is absent where
  // fine ones are, as on a mesh of leaves.
  std::vector<std::vector<FineGhostRegion>> fine_ghosts = {};
};

}  // namespace partita
