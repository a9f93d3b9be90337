// The exchange at radius 1 on a GPU, for a box whose rows fill their sectors. The sector between
// two rows holds a ghost cell, two cells of padding and the next row's ghost cell. If one warp
// writes both halves, the GPU need not read it first, so both faces across i are one piece.
#pragma once

#include <algorithm>

#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

// Copies one region, or both faces. Then i is 0 for the low face and 1 for the high one.
struct GpuGhostCopy {
  using Tiling = HaloCopy<double>::Tiling;

  HaloCopy<double> copy;
  Window<double> high = {};  // the high face's source, if there are both

  struct alignas(2 * sizeof(double)) HalfSector {
    double cells[2];
  };

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Column<Depth>& cells) const {
    if (high.first == nullptr) return copy(cells);
    const std::int64_t c = cells.component * copy.component_stride;
    const bool low = cells.i == 0;
    const std::int64_t row = low ? copy.from_strides[1] : high.strides[1];
    const int plane = low ? copy.from_strides[2] : high.strides[2];
    const StridedPointer<const double> source(
        (low ? copy.from : high.first) + c + cells.j * row + std::int64_t{cells.k} * plane, plane);
    const StridedPointer<double> target(
        copy.to + c + HaloCopy<double>::offset(copy.to_strides, cells.i, cells.j, cells.k),
        copy.to_strides[2]);
    cells.assign(
        [&](int, int, int k) -> auto& {
          return reinterpret_cast<HalfSector&>(target[k - cells.k]);
        },
        [&](int, int, int k) {
          const double value = source[k - cells.k];
          return HalfSector{{value, value}};
        });
  }
};

// Whether a face's ghost cells are all the boundary's, or else one region from the box's own level.
inline bool has_one_source(const HaloPlan& plan, int partition, const Box& face) {
  const auto spoils = [&](const GhostRegion& region) {
    return intersects(region.cells, face) && !(region.cells == face && !region.is_coarser());
  };
  const auto meets = [&](const FineGhostRegion& means) { return intersects(means.cells, face); };
  const auto& finer = plan.fine_ghosts[partition];
  return std::none_of(plan.ghosts[partition].begin(), plan.ghosts[partition].end(), spoils) &&
         std::none_of(finer.begin(), finer.end(), meets);
}

// Adds the piece for both faces if the box allows it, and takes them out of its `regions`.
template <class Phase>
void add_both_faces(Phase& phase, const StencilBuffers& buffers, int partition,
                    std::vector<GhostRegion>& regions) {
  const Box& box = buffers.layout()[partition].box;
  const int dimensions = buffers.layout().dimensions();
  const Box low = beyond_face(box, 0, -1, 1);
  const Box high = beyond_face(box, 0, +1, 1);
  const auto is_face = [&](const GhostRegion& region) {
    return region.cells == low || region.cells == high;
  };
  if (!buffers.options.writes_whole_sectors(dimensions) ||
      !Storage::has_whole_rows(box, dimensions) || buffers.pieces(box).size() > 1 ||
      !has_one_source(buffers.plan, partition, low) ||
      !has_one_source(buffers.plan, partition, high) ||
      std::none_of(regions.begin(), regions.end(), is_face))
    return;

  const Box halves = beyond_face(box, 0, -1, 2);
  const auto body = [&](int field) {
    const auto source = [&](const Box& face) {
      for (const GhostRegion& region : regions)
        if (region.cells == face)
          return buffers.window(field, {region.source, region.source_cell(face.lo)},
                                buffers.axes());
      return Window<double>{buffers.fields[field] + Storage::zero_cell, {}};
    };
    Window<double> target = buffers.window(field, {partition, halves.lo}, buffers.axes());
    target.strides[0] = static_cast<int>(high.lo[0] - halves.lo[0]);
    return GpuGhostCopy{HaloCopy<double>::between(source(low), target, buffers.storage.size()),
                        source(high)};
  };
  phase.add_piece(buffers.extents(partition, halves), body(0), body(1));
  regions.erase(std::remove_if(regions.begin(), regions.end(), is_face), regions.end());
}

}  // namespace partita
