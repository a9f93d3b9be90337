// Kernels see three axes: i, which is contiguous; j; and k, along which GPU threads march. A 2-D
// box is (i, k). A missing axis has stride 0, so its "neighbours" are the cell itself and cancel
// out.
#pragma once

#include "miniapp/workloads/stencil/lookahead.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita {

struct Site {
  const double* cell;
  int i, j, k;
};

// Neighbours beyond a face are ghost cells of the same block.
struct GhostedBox {
  static constexpr int depth = 8;  // cells for a GPU thread
  static constexpr bool has_ghosts = true;

  int row;
  int plane;

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION StridedPointer<const double> neighbour(const Site& site,
                                                                     int distance) const {
    return {site.cell + distance * (Axis == 0 ? 1 : Axis == 1 ? row : plane), plane};
  }
};

// A GPU must read a sector before it can write part of it. So at radius 1, the last thread of a row
// also sets the two ghost cells before the next row to 0. They are the boundary's zeros, or else
// the next exchange fills them.
struct GpuGhostedBox : GhostedBox {
  int last_of_row;  // or -1 in a piece that does not end its rows

  static GpuGhostedBox of(const GhostedBox& strides, const Box& box, const Box& piece) {
    const bool ends_rows = strides.plane != 0 && piece.hi[0] == box.hi[0];
    return {strides, ends_rows ? static_cast<int>(piece.extent(0)) - 1 : -1};
  }
};

struct HostGhostedBox : GhostedBox {
  Lookahead lookahead = {};

  static HostGhostedBox of(const GhostedBox& strides, const Box& /*box*/, const Box& /*piece*/) {
    return {strides};
  }
};

}  // namespace partita
