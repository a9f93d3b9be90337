// halo: copy. One phase copies neighbours' cells into ghost cells, and the next updates each box.
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {
namespace {

struct HaloCopy {
  using Tiling = BoxTiling<2>;

  const double* from;
  double* to;
  std::int64_t component_stride;
  int from_strides[3];
  int to_strides[3];

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t offset(const int* strides, std::int64_t i,
                                                         std::int64_t j, std::int64_t k) {
    return i * strides[0] + j * strides[1] + k * strides[2];
  }

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Column<Depth>& cells) const {
    const std::int64_t c = cells.component * component_stride;
    const StridedPointer<const double> source(
        from + c + offset(from_strides, cells.i, cells.j, cells.k), from_strides[2]);
    const StridedPointer<double> target(to + c + offset(to_strides, cells.i, cells.j, cells.k),
                                        to_strides[2]);
    // A store to part of a sector is slow unless the rest is in cache.
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) prefetch(&target[lesser(n, cells.count - 1)]);
    cells.assign([&](int, int, int k) -> double& { return target[k - cells.k]; },
                 [&](int, int, int k) { return source[k - cells.k]; });
  }

  // A face's rows lie too far apart for a CPU to foresee them, so it is told a few rows ahead.
  template <class HostBlock>
  void operator()(const HostBlock& cells) const {
    constexpr std::int64_t rows_ahead = 4;
    const std::int64_t c = cells.component * component_stride;
    const std::int64_t count = cells.end[0] - cells.lo[0];
    const std::int64_t from_step = from_strides[0];
    const std::int64_t to_step = to_strides[0];
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        const double* source = from + c + offset(from_strides, cells.lo[0], j, k);
        double* target = to + c + offset(to_strides, cells.lo[0], j, k);
        const auto fetch = [&](std::int64_t n) {
          host_prefetch(source + n * from_step + rows_ahead * from_strides[2]);
          host_prefetch(target + n * to_step + rows_ahead * to_strides[2]);
        };
        if (from_step == 1 && to_step == 1) {
          for (std::int64_t n = 0; n < count + line_cells - 1; n += line_cells) fetch(n);
          PARTITA_VECTORISE
          for (std::int64_t n = 0; n < count; ++n) target[n] = source[n];
        } else {
          for (std::int64_t n = 0; n < count; ++n) {
            fetch(n);
            target[n * to_step] = source[n * from_step];
          }
        }
      }
    }
  }
};

// A face is flat along one axis. Making that the middle one gives a host long inner loops, and a
// GPU both adjacent lanes and several cells for each thread.
Axes copy_axes(const Box& cells) {
  Axes axes{0, 1, 2};
  std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return cells.extent(axis) > 1; });
  if (cells.extent(axes[2]) == 1) std::swap(axes[1], axes[2]);
  return axes;
}

void add_copy_piece(TunedPhase<HaloCopy>& phase, const StencilBuffers& buffers, int partition,
                    const GhostRegion& region, const Box& piece, int even_field = 0) {
  const Storage& storage = buffers.storage;
  HaloCopy body{nullptr, nullptr, storage.size(), {}, {}};
  const Axes axes = copy_axes(piece);
  for (int n = 0; n < 3; ++n) {
    body.from_strides[n] = static_cast<int>(storage.strides(region.source)[axes[n]]);
    body.to_strides[n] = static_cast<int>(storage.strides(partition)[axes[n]]);
  }
  const auto within = [&](double* field) {
    body.from = field + storage.offset(region.source, region.source_cell(piece.lo));
    body.to = field + storage.offset(partition, piece.lo);
    return body;
  };
  // One of the two may be a mirror, and those are numbered last.
  const int level = buffers.layout()[std::min(partition, region.source)].level;
  phase.add_piece(Extents::of(piece, level, buffers.options.components, axes),
                  within(buffers.fields[even_field]), within(buffers.fields[1 - even_field]));
}

}  // namespace

void add_halo_copy(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<HaloCopy>(program, "stencil halo");
  for (const int p : partitions) {
    for (const GhostRegion& region : buffers.plan.ghosts[p])
      if (region.ratio == 1)
        for (const Box& piece : buffers.pieces(region.cells))
          add_copy_piece(phase, buffers, p, region, piece);
    phase.end_task();
  }
}

void add_pack(Program& program, const StencilBuffers& buffers, const Exchange& exchange,
              bool updated) {
  auto& phase = add_tuned_phase<HaloCopy>(program, "stencil pack");
  for (const Message& message : exchange.sent) {
    for (int number = message.first; number < message.last; ++number) {
      const Mirror& mirror = buffers.plan.mirrors[number - buffers.layout().size()];
      for (const Box& piece : buffers.pieces(mirror.cells))
        add_copy_piece(phase, buffers, number, {mirror.cells, 0, 1, mirror.packed_from, 0}, piece,
                       updated ? 1 : 0);
    }
  }
  if (!exchange.sent.empty()) phase.end_task();
}

void add_ghosted_update(Program& program, const StencilBuffers& buffers,
                        const std::vector<int>& partitions) {
  std::vector<UpdatePiece<GhostedBox>> pieces;
  for (const int p : partitions) {
    const std::array<int, 3> strides = buffers.kernel_strides(p);
    for (const Box& piece : buffers.pieces(buffers.layout()[p].box))
      pieces.push_back({p, piece, {strides[1], strides[2]}});
  }
  add_update(program, buffers, pieces);
}

}  // namespace partita
