#pragma once

#include "partitions/box_index.hpp"

namespace partita::detail {

// Calls visit(part) for parts that tile `cells`, with `found` holding the boxes of `level` that
// meet on_level(part). A part is halved until they are few, so a caller may take quadratic time
// over them, and still be fast where one box borders thousands.
template <class OnLevel, class Visit>
void for_each_sparse_part(const BoxIndex& index, int level, const Box& cells,
                          const OnLevel& on_level, std::vector<int>& found, const Visit& visit) {
  constexpr std::size_t few = 64;
  const bool is_one_cell = cells.lo == cells.hi;
  if (index.find(level, on_level(cells), is_one_cell ? limits::partitions : few, found))
    return visit(cells);
  const int axis = longest_axis(cells);
  const auto [low, high] = cut_in_two(cells, axis, cells.extent(axis) / 2);
  for_each_sparse_part(index, level, low, on_level, found, visit);
  for_each_sparse_part(index, level, high, on_level, found, visit);
}

}  // namespace partita::detail
