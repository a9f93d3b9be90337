#pragma once

#include "partita/backend/kokkos.hpp"
#include "partitions/box.hpp"

namespace partita::detail {

// A box as kernels see it. Its indices and its number of cells fit an int.
struct IntBox {
  int lo[3]{};
  int extent[3]{};  // all 0 if it is empty

  static IntBox of(const Box& box) {
    IntBox narrow;
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
      narrow.lo[axis] = static_cast<int>(box.lo[axis]);
      narrow.extent[axis] = static_cast<int>(box.extent(axis));
    }
    return narrow;
  }

  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return extent[1] * extent[2]; }
  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return extent[0] * rows(); }
};

// Throws std::length_error, naming the box, unless each box fits.
std::vector<IntBox> int_boxes(const std::vector<Box>& boxes);

// The most cells along each axis, as a box at the origin. It need not fit an int's count.
IntBox largest_extents(const std::vector<IntBox>& boxes);

// The indices in a launch that pads every box to the largest.
double padded_cells(const std::vector<IntBox>& boxes);

// Why a comparison leaves `padded` out, or nothing if it is worth timing.
std::string too_much_padding(const std::vector<IntBox>& boxes);

}  // namespace partita::detail
