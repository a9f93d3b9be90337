#pragma once

#include "partitions/layout.hpp"

namespace partita {

// The partitions in the order in which a Morton curve meets their centres. All levels share one
// curve, so a fine box stands near the coarse box under it.
std::vector<int> morton_order(const Layout& layout);

}  // namespace partita
