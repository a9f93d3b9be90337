// Plans where each box's ghost cells come from.
#pragma once

#include "partitions/halo_regions.hpp"

namespace partita {

// A ghost cell comes from its own level if it can, then from a coarser one, then from finer ones.
// Of a share, it lists only its own boxes.
HaloPlan plan_halos(const Layout& layout, const HaloRules& rules);

// Why the boxes cannot be refined to the finest level, if they cannot.
std::optional<std::string> obstacle_to_refining(const Layout& layout);

// Why the levels cannot be coupled, if they cannot: that, or a box covers part of a coarse cell.
std::optional<std::string> obstacle_to_coupling(const Layout& layout);

}  // namespace partita
