// What a halo needs to know of a pack's Views. It is gathered once, so that a fill can check
// thousands of them with one comparison.
#pragma once

#include <algorithm>
#include <array>

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

struct FieldShape {
  using Cells = std::array<int, 3>;

  std::vector<Cells> cells;  // along i, j and k, of each View
  std::vector<int> components;
  bool has_even_components = true;
  bool i_first = true;             // (i, j, k, c), or else (c, k, j, i)
  std::size_t longest_stride = 0;  // along i, j or k, in bytes
};

// Under LayoutStride, i is whichever outer index has the shorter stride.
template <class View>
bool i_comes_first(const std::vector<View>& views) {
  if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>)
    return std::any_of(views.begin(), views.end(), [](const View& view) {
      return view.size() > 0 && view.stride(0) < view.stride(View::rank - 1);
    });
  else
    return std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>;
}

template <class View>
FieldShape shape_of(const std::vector<View>& views, bool i_first) {
  constexpr int rank = View::rank;
  const auto index_of = [&](int axis) { return i_first ? axis : rank - 1 - axis; };
  FieldShape shape;
  shape.i_first = i_first;
  for (const View& view : views) {
    FieldShape::Cells cells{1, 1, 1};
    for (int axis = 0; axis < std::min(rank, 3); ++axis) {
      cells[axis] = view.extent_int(index_of(axis));
      if (cells[axis] > 1)
        shape.longest_stride = std::max<std::size_t>(
            shape.longest_stride, view.stride(index_of(axis)) * sizeof(typename View::value_type));
    }
    shape.components.push_back(rank > 3 ? view.extent_int(index_of(3)) : 1);
    shape.has_even_components &= shape.components.back() == shape.components.front();
    shape.cells.push_back(cells);
  }
  return shape;
}

}  // namespace partita::detail
