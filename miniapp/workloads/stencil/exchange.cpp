// The stencil's exchange: the regions and the bodies of partita::Halo, as phases with a task for
// each box, so that every strategy can launch them.
#include "miniapp/workloads/stencil/buffers.hpp"
#include "partita/detail/halo_bodies.hpp"

namespace partita {
namespace {

// A block's cells from `first` on.
struct Corner {
  int block;
  Point first;
};

class PieceAdder {
 public:
  // On even steps the pieces work on field `even_field`.
  PieceAdder(const StencilBuffers& buffers, int even_field)
      : buffers_(buffers), even_field_(even_field) {}

  void add_copy(TunedPhase<HaloCopy<double>>& phase, int target, const GhostRegion& region) const {
    // One of the two may be a mirror, and those are numbered last.
    const int partition = std::min(target, region.source);
    for (const Box& piece : buffers_.pieces(region.cells))
      add(phase, partition, piece, copy_axes(piece), {region.source, region.source_cell(piece.lo)},
          {target, piece.lo}, HaloCopy<double>::between);
  }

  void add_prolongation(TunedPhase<Prolongation<double>>& phase, int partition,
                        const GhostRegion& region) const {
    for (const Box& piece : buffers_.pieces(region.cells)) {
      const auto refinement =
          Refinement::of(region.ratios(), region.wrapped(piece.lo), buffers_.axes());
      add(phase, partition, piece, buffers_.axes(), {region.source, region.source_cell(piece.lo)},
          {partition, piece.lo}, [&](const auto& from, const auto& to, std::int64_t stride) {
            return Prolongation<double>{from, to, stride, refinement};
          });
    }
  }

  void add_restriction(TunedPhase<Restriction<double>>& phase, int partition, int target,
                       const FineGhostRegion& region) const {
    const Point ratios = buffers_.kernel_axes(ratios_of(region.children, region.cells));
    for (const Box& piece : buffers_.pieces(region.cells))
      add(phase, partition, piece, buffers_.axes(), {region.source, region.children_of(piece).lo},
          {target, piece.lo}, [&](const auto& from, const auto& to, std::int64_t stride) {
            return Restriction<double>{from,
                                       to,
                                       stride,
                                       {static_cast<int>(ratios[0]), static_cast<int>(ratios[1]),
                                        static_cast<int>(ratios[2])}};
          });
  }

 private:
  template <class Phase, class MakeBody>
  void add(Phase& phase, int partition, const Box& piece, const Axes& axes, const Corner& from,
           const Corner& to, const MakeBody& make_body) const {
    const auto body = [&](int field) {
      return make_body(window(field, from, axes), window(field, to, axes), buffers_.storage.size());
    };
    const int level = buffers_.layout()[partition].level;
    phase.add_piece(Extents::of(piece, level, buffers_.options.components, axes), body(even_field_),
                    body(1 - even_field_));
  }

  Window<double> window(int field, const Corner& corner, const Axes& axes) const {
    Window<double> cells{
        buffers_.fields[field] + buffers_.storage.offset(corner.block, corner.first), {}};
    const Point strides = buffers_.storage.strides(corner.block);
    for (int n = 0; n < 3; ++n) cells.strides[n] = static_cast<int>(strides[axes[n]]);
    return cells;
  }

  const StencilBuffers& buffers_;
  int even_field_;
};

}  // namespace

void add_halo_copy(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<HaloCopy<double>>(program, "stencil halo");
  for (const int p : partitions) {
    for (const GhostRegion& region : buffers.plan.ghosts[p])
      if (region.ratio == 1) PieceAdder(buffers, 0).add_copy(phase, p, region);
    phase.end_task();
  }
}

void add_coarse_halo(Program& program, const StencilBuffers& buffers,
                     const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<Prolongation<double>>(program, "stencil coarse halo");
  for (const int p : partitions) {
    for (const GhostRegion& region : buffers.plan.ghosts[p])
      if (region.ratio > 1) PieceAdder(buffers, 0).add_prolongation(phase, p, region);
    phase.end_task();
  }
}

void add_fine_halo(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<Restriction<double>>(program, "stencil fine halo");
  for (const int p : partitions) {
    const std::vector<FineGhostRegion>& regions = buffers.plan.fine_ghosts[p];
    for (std::size_t n = 0; n < regions.size(); ++n)
      PieceAdder(buffers, 0).add_restriction(phase, p, buffers.means.block_of(p, n), regions[n]);
    phase.end_task();
  }
}

void add_average_down(Program& program, const StencilBuffers& buffers,
                      const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<Restriction<double>>(program, "stencil average down");
  for (const int p : partitions) {
    const Point ratios = buffers.layout().ratios(buffers.layout()[p].level + 1);
    for (const CoveredRegion& region : buffers.plan.covered[p])
      PieceAdder(buffers, 1)
          .add_restriction(phase, p, p, {region.cells, refined(region.cells, ratios), region.fine});
    phase.end_task();
  }
}

void add_pack(Program& program, const StencilBuffers& buffers, const Exchange& exchange,
              bool updated) {
  auto& phase = add_tuned_phase<HaloCopy<double>>(program, "stencil pack");
  for_each_sent_mirror(buffers.plan, exchange, [&](int number, const Mirror& mirror) {
    PieceAdder(buffers, updated ? 1 : 0)
        .add_copy(phase, number, {mirror.cells, 0, 1, mirror.packed_from, 0});
  });
  if (!exchange.sent.empty()) phase.end_task();
}

}  // namespace partita
