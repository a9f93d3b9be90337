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
  std::int64_t ratio;  // 1 on the same level; else the largest of `ratios`
  int source;
  int axis;
  Point ratios{ratio, ratio, ratio};  // how much coarser the source is along each axis

  Point wrapped(Point cell) const {
    cell[axis] += wrap;
    return cell;
  }

  Point source_cell(Point cell) const {
    cell = wrapped(cell);
    return ratio > 1 ? coarsened({cell, cell}, ratios).lo : cell;
  }

  Box source_cells() const { return {source_cell(cells.lo), source_cell(cells.hi)}; }
};

// Coarse cells that become the mean of their children in one fine box.
struct CoveredRegion {
  Box cells;
  int fine;
};

// A copy of cells that pass between two ranks. Mirrors are numbered on from a share's partitions,
// so a region can name one as its source, and kernels need not know the difference.
struct Mirror {
  Box cells;
  int packed_from;  // the own partition that fills it, if it is sent
};

// Mirrors [first, last), which travel together.
struct Message {
  int rank;
  int first;
  int last;
};

// At most one message each way for each other rank.
struct Exchange {
  std::vector<Message> sent;
  std::vector<Message> received;
};

// Ghost cells that are in no region are 0.
struct HaloPlan {
  std::vector<std::vector<GhostRegion>> ghosts;     // for each partition
  std::vector<std::vector<CoveredRegion>> covered;  // likewise
  std::vector<Mirror> mirrors;

  // Only where other ranks run: first for the ghost cells and then, if levels are coupled, for the
  // covered cells of each level but the finest.
  std::vector<Exchange> exchanges;
};

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules);

// Why the levels cannot be coupled, if they cannot.
std::optional<std::string> obstacle_to_coupling(const Layout& layout);

}  // namespace partita
