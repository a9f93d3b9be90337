// The stencil's exchange: the regions and the bodies of partita::Halo, as phases with a task for
// each box, so that every strategy can launch them.
#include "miniapp/workloads/stencil/both_faces.hpp"

namespace partita {
namespace {

using GhostCopy = std::conditional_t<on_gpu, GpuGhostCopy, HaloCopy<double>>;

class PieceAdder {
 public:
  // On even steps the pieces work on field `even_field`.
  PieceAdder(const StencilBuffers& buffers, int even_field)
      : buffers_(buffers), even_field_(even_field) {}

  void add_copy(TunedPhase<GhostCopy>& phase, int target, const GhostRegion& region) const {
    // One of the two may be a mirror, and those are numbered last.
    const int partition = std::min(target, region.source);
    for (const Box& piece : buffers_.pieces(region.cells))
      add(phase, partition, piece, copy_axes(piece), {region.source, region.source_cell(piece.lo)},
          {target, piece.lo}, [](const auto& from, const auto& to, std::int64_t stride) {
            return GhostCopy{HaloCopy<double>::between(from, to, stride)};
          });
  }

  void add_prolongation(TunedPhase<ParentCopy<double>>& phase, int partition,
                        const GhostRegion& region) const {
    for (const Box& piece : buffers_.pieces(region.cells)) {
      const auto refinement =
          Refinement::of(region.ratios, region.wrapped(piece.lo), buffers_.axes());
      add(phase, partition, piece, buffers_.axes(), {region.source, region.source_cell(piece.lo)},
          {partition, piece.lo}, [&](const auto& from, const auto& to, std::int64_t stride) {
            return ParentCopy<double>{from, to, stride, refinement};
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
      return make_body(buffers_.window(field, from, axes), buffers_.window(field, to, axes),
                       buffers_.storage.size());
    };
    const int level = buffers_.layout()[partition].level;
    phase.add_piece(Extents::of(piece, level, buffers_.options.components, axes), body(even_field_),
                    body(1 - even_field_));
  }

  const StencilBuffers& buffers_;
  int even_field_;
};

// The box's regions from its own level. Only the tuned update writes face copies.
std::vector<GhostRegion> copied_regions(const StencilBuffers& buffers, int partition,
                                        KernelKind update) {
  std::vector<GhostRegion> regions;
  for (GhostRegion region : buffers.plan.ghosts[partition]) {
    if (region.is_coarser()) continue;
    if (update == KernelKind::tuned) region.source = buffers.block_to_read(region);
    regions.push_back(region);
  }
  return regions;
}

}  // namespace

void add_halo_copy(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions, KernelKind update) {
  auto& phase = add_tuned_phase<GhostCopy>(program, "stencil halo");
  for (const int p : partitions) {
    std::vector<GhostRegion> regions = copied_regions(buffers, p, update);
    if constexpr (on_gpu) add_both_faces(phase, buffers, p, regions);
    for (const GhostRegion& region : regions) PieceAdder(buffers, 0).add_copy(phase, p, region);
    phase.end_task();
  }
}

void add_coarse_halo(Program& program, const StencilBuffers& buffers,
                     const std::vector<int>& partitions) {
  auto& phase = add_tuned_phase<ParentCopy<double>>(program, "stencil coarse halo");
  for (const int p : partitions) {
    for (const GhostRegion& region : buffers.plan.ghosts[p])
      if (region.is_coarser()) PieceAdder(buffers, 0).add_prolongation(phase, p, region);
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
  auto& phase = add_tuned_phase<GhostCopy>(program, "stencil pack");
  for_each_sent_mirror(buffers.plan, exchange, [&](int number, const Mirror& mirror) {
    PieceAdder(buffers, updated ? 1 : 0)
        .add_copy(phase, number, {mirror.cells, {}, {1, 1, 1}, mirror.packed_from, 0});
  });
  if (!exchange.sent.empty()) phase.end_task();
}

}  // namespace partita
