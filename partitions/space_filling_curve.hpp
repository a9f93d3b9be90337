#pragma once

#include "partitions/layout.hpp"

namespace partita {

// The partitions in the order in which a Morton curve meets their centres. All levels share one
// curve, so a fine box stands near the coarse box under it. It follows i for `row_bias` times as
// far as the other axes.
std::vector<int> morton_order(const Layout& layout, int row_bias = 1);

}  // namespace partita
