// The update under halo: copy at radius 1 on a GPU. A GPU must read a sector before it can write
// part of it, so the last thread of a row also writes the cells that share its sector.
#pragma once

#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

// What the update stores beside the cells of one column.
struct RowEnd {
  bool has_face_copy;
  StridedPointer<double> face_copy;
  int cleared;

  // For the column's nth cell.
  KOKKOS_FORCEINLINE_FUNCTION void store_beside(int n, double* cell, double value) const {
    if (has_face_copy) face_copy[n] = value;
    PARTITA_UNROLL
    for (int beyond = 1; beyond < Storage::sector; ++beyond)
      if (beyond <= cleared) cell[beyond] = 0;
  }
};

struct RowEnds {
  int length = 0;
  int rows = 0;
  // The cells after a row that are set to 0. They are padding, the boundary's zeros, or ghost cells
  // that the next exchange fills. In the task graph, that waits for the box's own update.
  int cleared = 0;
  // From the box's first cell to its low and high FaceCopies; 0 if there are none.
  std::int64_t face_copies[2]{};

  static RowEnds of(const StencilBuffers& buffers, int partition, const Box& piece) {
    const Storage& storage = buffers.storage;
    if (!buffers.options.writes_whole_sectors(buffers.layout().dimensions()) ||
        piece.extent(0) != storage.box(partition).extent(0))
      return {};
    const Extents extents = buffers.extents(partition, piece);
    // Between rows that do not start on a sector lie just their two ghost cells.
    const bool aligned = storage.block(partition).extent(0) % Storage::sector == 0;
    const auto cleared =
        aligned ? ceil_div(extents.i, Storage::sector) * Storage::sector - extents.i : 2;
    const auto [low, high] = buffers.distances_to_face_copies(partition, piece);
    return {static_cast<int>(extents.i),
            static_cast<int>(extents.j),
            static_cast<int>(cleared),
            {low, high}};
  }

  KOKKOS_FORCEINLINE_FUNCTION RowEnd at(double* first_cell, int i, int j, int k) const {
    const bool last = i == length - 1;
    const std::int64_t face = i == 0 ? face_copies[0] : last ? face_copies[1] : 0;
    return {face != 0, {first_cell + face + (j + k * rows), rows}, last ? cleared : 0};
  }
};

struct GpuGhostedBox : GhostedBox {
  RowEnds row_ends = {};
};

}  // namespace partita
