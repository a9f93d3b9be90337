// A GPU's kernel for plain copies of regions that do not fill its warps. Those wait for one table
// after another and then move little. Here each thread takes several cells of a chunk, so that a
// warp waits for the tables of several chunks at once.
#pragma once

#include "partita/halo/kernels.hpp"

namespace partita::detail {

template <class Fields>
struct SmallCopies {
  static constexpr int depth = 4;
  static constexpr int chunk_lanes = on_gpu ? lanes / depth : 1;
  using Policy =
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, Bounds<256, 1024>, LightWeight>;

  PieceTable<RegionPieces<Fields, RegionWork::copies>> table;

  Policy policy(const Space& space) const { return {space, 0, table.chunk_count * chunk_lanes}; }

  KOKKOS_FUNCTION void operator()(std::uint64_t thread) const {
    table.visit(thread / chunk_lanes, [&](const auto& piece, std::uint32_t chunk) {
      const auto& body = piece.body;
      const std::uint8_t axes[3]{body.shape.axes[0], body.shape.axes[1], body.shape.axes[2]};
      body.all.fields.all.for_each([&](auto /*number*/, const auto& field) {
        copy(source_at(field, body.region.from, body.all.buffer).along(axes),
             target_at(field, body.region.to, body.all.buffer).along(axes), field.count,
             piece.tiling, chunk * lanes + thread % chunk_lanes);
      });
    });
  }

  template <class T, class Tiling>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(ComponentWindows<T> from, ComponentWindows<T> to,
                                               int components, const Tiling& tiling,
                                               std::uint32_t first_item) {
    int read[depth], written[depth];  // -1 beyond the region
    PARTITA_UNROLL
    for (int n = 0; n < depth; ++n) {
      read[n] = written[n] = -1;
      tiling.visit(first_item + n * chunk_lanes, [&](const auto& cell) {
        const auto offset = [&](const int* strides) {
          return cell.i * strides[0] + cell.j * strides[1] + cell.k * strides[2];
        };
        read[n] = offset(from.window.strides);
        written[n] = offset(to.window.strides);
      });
    }
    PARTITA_KEEP_LOOP
    for (int c = 0; c < components; ++c) {
      const T* const source = from[c].first;
      T* const target = to[c].first;
      T values[depth];
      PARTITA_UNROLL
      for (int n = 0; n < depth; ++n) {
        if (written[n] < 0) continue;
        prefetch(target + written[n]);  // for the reason that HaloCopy gives
        values[n] = source[read[n]];
      }
      PARTITA_UNROLL
      for (int n = 0; n < depth; ++n)
        if (written[n] >= 0) target[written[n]] = values[n];
    }
  }
};

}  // namespace partita::detail
