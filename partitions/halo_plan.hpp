// Which boxes exchange cells, and how many: what partitioners and models need to know of a halo.
#pragma once

#include "partitions/halo_rules.hpp"
#include "partitions/layout.hpp"

namespace partita {

// Of a share, the source of a region that it does not own.
constexpr int on_another_rank = -1;

// Cells of a box that take their values from one partition.
struct HaloRegion {
  enum class Kind {
    ghosts,      // from the same level or a coarser one
    means,       // ghost cells that take the mean of finer cells
    split_cell,  // one such cell that lies over several partitions, and is listed for each
    covered,     // the box's own cells, which take the mean of their children
  };

  Kind kind;
  Box cells;
  int source;
  Point ratios{1, 1, 1};  // how much coarser the source is
  int axis = 0;           // for `ghosts`, the first along which they lie beyond the box
};

using HaloPlan = std::vector<std::vector<HaloRegion>>;  // for each partition

// A ghost cell comes from its own level if it can, then from a coarser one, then from finer ones.
// Of a share, it lists only its own boxes.
HaloPlan plan_halos(const Layout& layout, const HaloRules& rules);

}  // namespace partita
