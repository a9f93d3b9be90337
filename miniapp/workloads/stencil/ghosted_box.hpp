// Kernels see three axes: i, which is contiguous; j; and k, along which GPU threads march. A 2-D
// box is (i, k). A missing axis has stride 0, so its "neighbours" are the cell itself and cancel
// out.
#pragma once

#include "miniapp/backend/kokkos.hpp"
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

  // The neighbours along k of `count` consecutive cells, as one array.
  const double* layer(const Site& site, int distance, int /*count*/, double* /*buffer*/) const {
    return &neighbour<2>(site, distance)[0];
  }
};

}  // namespace partita
