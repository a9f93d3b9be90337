#pragma once

#include "partitions/layout.hpp"

namespace partita {

// The partitions in the order in which a Morton curve meets their centres. All levels share one
// curve, so a fine box stands near the coarse box under it. It follows i for `row_bias` times as
// far as the other axes.
std::vector<int> morton_order(const Layout& layout, int row_bias = 1);

// A rank for each box. It cuts the Morton curve into stretches of equal cost, and a box goes where
// its middle falls. Without `costs` they are the layout's own, or else the boxes' cells. Throws
// std::invalid_argument unless there is a rank, and a cost of 0 or more for each box.
std::vector<int> balanced_owners(const Layout& layout, int ranks, std::vector<double> costs = {});

}  // namespace partita
