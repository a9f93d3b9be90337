// levels: coupled. Ghost cells come from coarser levels, and covered cells from finer ones.
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {
namespace {

// Cells of a block, counted from one of them.
struct Window {
  double* first;
  int row;
  int plane;

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(std::int64_t component, std::int64_t i,
                                                 std::int64_t j, std::int64_t k) const {
    return first[component + i + j * row + k * plane];
  }
};

Window window(const StencilBuffers& buffers, int field, int partition, const Point& first) {
  const std::array<int, 3> strides = buffers.kernel_strides(partition);
  return {buffers.fields[field] + buffers.storage.offset(partition, first), strides[1], strides[2]};
}

struct CoarseHalo {
  using Tiling = BoxTiling<2>;

  Window coarse;
  Window fine;
  std::int64_t component_stride;
  Divisor ratio[3];
  int skipped[3];  // the fine cells of the first coarse cell that come before the piece

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t parent(int axis, int index) const {
    std::uint32_t position = index + skipped[axis];
    ratio[axis].split(position);
    return position;
  }

  template <class Region>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Region& cells) const {
    const std::int64_t c = cells.component * component_stride;
    cells.assign(
        [&](int i, int j, int k) -> double& { return fine(c, i, j, k); },
        [&](int i, int j, int k) { return coarse(c, parent(0, i), parent(1, j), parent(2, k)); });
  }
};

struct AverageDown {
  using Tiling = BoxTiling<1>;

  Window coarse;
  Window fine;
  std::int64_t component_stride;
  int ratio[3];  // 1 along a missing axis

  KOKKOS_FORCEINLINE_FUNCTION double mean_of_children(std::int64_t c, std::int64_t i,
                                                      std::int64_t j, std::int64_t k) const {
    double sum = 0;
    for (int up = 0; up < ratio[2]; ++up)
      for (int across = 0; across < ratio[1]; ++across)
        for (int along = 0; along < ratio[0]; ++along)
          sum += fine(c, i * ratio[0] + along, j * ratio[1] + across, k * ratio[2] + up);
    return sum / (ratio[0] * ratio[1] * ratio[2]);
  }

  template <class Region>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Region& cells) const {
    const std::int64_t c = cells.component * component_stride;
    cells.assign([&](int i, int j, int k) -> double& { return coarse(c, i, j, k); },
                 [&](int i, int j, int k) { return mean_of_children(c, i, j, k); });
  }
};

}  // namespace

void add_coarse_halo(Program& program, const StencilBuffers& buffers,
                     const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<CoarseHalo>(program, "stencil coarse halo");
  for (const int p : partitions) {
    for (const GhostRegion& region : buffers.plan.ghosts[p]) {
      if (region.ratio == 1) continue;
      for (const Box& piece : buffers.pieces(region.cells)) {
        const Point parent = region.source_cell(piece.lo);
        const Point ratios = buffers.kernel_axes(region.ratios);
        const auto skipped = [&](int axis) {
          return static_cast<int>(buffers.kernel_axes(region.wrapped(piece.lo))[axis] -
                                  buffers.kernel_axes(parent)[axis] * ratios[axis]);
        };
        const auto body = [&](int parity) {
          return CoarseHalo{window(buffers, parity, region.source, parent),
                            window(buffers, parity, p, piece.lo),
                            buffers.storage.size(),
                            {Divisor(ratios[0]), Divisor(ratios[1]), Divisor(ratios[2])},
                            {skipped(0), skipped(1), skipped(2)}};
        };
        phase.add_piece(buffers.extents(p, piece), body(0), body(1));
      }
    }
    phase.end_task();
  }
}

void add_average_down(Program& program, const StencilBuffers& buffers,
                      const std::vector<int>& partitions) {
  const Layout& layout = buffers.layout();
  auto& phase = add_tuned_phase<AverageDown>(program, "stencil average down");
  for (const int p : partitions) {
    const Point ratios = layout.ratios(layout[p].level + 1);
    const Point children = buffers.kernel_axes(ratios);
    for (const CoveredRegion& region : buffers.plan.covered[p]) {
      for (const Box& piece : buffers.pieces(region.cells)) {
        const Point first_child = refined(piece, ratios).lo;
        const auto body = [&](int parity) {
          return AverageDown{window(buffers, 1 - parity, p, piece.lo),
                             window(buffers, 1 - parity, region.fine, first_child),
                             buffers.storage.size(),
                             {static_cast<int>(children[0]), static_cast<int>(children[1]),
                              static_cast<int>(children[2])}};
        };
        phase.add_piece(buffers.extents(p, piece), body(0), body(1));
      }
    }
    phase.end_task();
  }
}

}  // namespace partita
