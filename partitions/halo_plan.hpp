// Where each box's ghost cells come from, and which coarse cells each fine box covers.
#pragma once

#include <optional>

#include "partitions/layout.hpp"

namespace partita {

struct HaloRules {
  int radius = 1;
  std::array<bool, 3> periodic{};
  bool coupled = false;  // whether a coarser level fills what a box's own level lacks
};

// A block of ghost cells beyond one face, all taken from one partition.
struct GhostRegion {
  Box cells;           // in the indices of the box that needs them
  std::int64_t wrap;   // added along `axis` to cross a periodic boundary
  std::int64_t ratio;  // 1 on the same level; else how much coarser the source is
  int source;
  int axis;

  Point wrapped(Point cell) const {
    cell[axis] += wrap;
    return cell;
  }

  Point source_cell(Point cell) const {
    cell = wrapped(cell);
    if (ratio > 1)
      for (auto& index : cell) index = floor_div(index, ratio);
    return cell;
  }
};

// Coarse cells that become the mean of their children in one fine box.
struct CoveredRegion {
  Box cells;
  int fine;
};

// Both have an entry for each partition. Ghost cells that are in no region are 0.
struct HaloPlan {
  std::vector<std::vector<GhostRegion>> ghosts;
  std::vector<std::vector<CoveredRegion>> covered;
};

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules);

// Why the levels cannot be coupled, if they cannot.
std::optional<std::string> obstacle_to_coupling(const Layout& layout);

}  // namespace partita
