// Kernels see three axes: i, which is contiguous; j; and k, along which GPU threads march. A 2-D
// box is (i, k). A missing axis has stride 0, so its "neighbours" are the cell itself and cancel
// out.
#pragma once

#include "miniapp/workloads/stencil/lookahead.hpp"
#include "partita/detail/strided_pointer.hpp"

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

struct HostGhostedBox : GhostedBox {
  Lookahead lookahead = {};
};

}  // namespace partita
