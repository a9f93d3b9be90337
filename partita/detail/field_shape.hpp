// What a halo needs to know of a pack's Views. It is gathered once, so that a fill can check
// thousands of them with one comparison.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

struct FieldShape {
  using Cells = std::array<int, 3>;

  std::vector<Cells> cells;             // along i, j and k, of each View
  bool i_first = true;                  // (i, j, k, c), or else (c, k, j, i)
  std::optional<int> components;        // of the first View that has cells
  std::optional<std::size_t> odd_view;  // the first that has another number of them
  std::size_t longest_stride = 0;       // along i, j or k, in bytes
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
    const int components = rank > 3 ? view.extent_int(index_of(3)) : 1;
    if (cells[0] > 0 && cells[1] > 0 && cells[2] > 0) {
      if (!shape.components) shape.components = components;
      if (components != shape.components && !shape.odd_view) shape.odd_view = shape.cells.size();
    }
    shape.cells.push_back(cells);
  }
  return shape;
}

}  // namespace partita::detail
