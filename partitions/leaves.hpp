#pragma once

#include "partitions/box_index.hpp"

namespace partita::detail {

// Cells of one box that no finer box covers.
struct Leaf {
  Box cells;
  int partition;
};

// In the order of the partitions. On a mesh of leaves they are the boxes themselves.
std::vector<Leaf> leaves_of(const Layout& layout, const BoxIndex& index);

}  // namespace partita::detail
