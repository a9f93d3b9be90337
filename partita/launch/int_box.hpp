#pragma once

#include "partita/launch/cells.hpp"
#include "partita/launch/policy.hpp"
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

  Box widened() const {
    return shifted(box_of_size({extent[0], extent[1], extent[2]}), {lo[0], lo[1], lo[2]});
  }

  Block block() const {
    return {{lo[0], lo[1], lo[2]}, {lo[0] + extent[0], lo[1] + extent[1], lo[2] + extent[2]}, 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return extent[1] * extent[2]; }
  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return extent[0] * rows(); }
};

// The `b` that a kernel gets for each of a plan's entries. That is the entry's position, unless the
// entries are regions of boxes, as a halo's are.
struct BoxNumbers {
  const int* of_regions = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int operator[](int entry) const {
    return of_regions != nullptr ? of_regions[entry] : entry;
  }
};

// Throws std::length_error, naming the box, unless each box fits.
std::vector<IntBox> int_boxes(const std::vector<Box>& boxes);

// The box with the most cells; an empty one if there is none.
IntBox largest_box(const std::vector<IntBox>& boxes);

// What `padded` takes every box for: a flat range needs only the largest box's number of cells, and
// an MDRange the most along each axis.
IntBox padded_box(const std::vector<IntBox>& boxes, Policy policy);
double padded_cells(const std::vector<IntBox>& boxes, Policy policy);  // of all boxes

}  // namespace partita::detail
