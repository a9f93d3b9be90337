// halo: copy. The update finds its neighbours in ghost cells, which the exchange has filled.
#include "miniapp/workloads/stencil/row_ends.hpp"

namespace partita {
namespace {

template <class Ghosted>
Ghosted surroundings_of(const StencilBuffers& buffers, int partition,
                        [[maybe_unused]] const Box& piece) {
  const std::array<int, 3> strides = buffers.kernel_strides(partition);
  Ghosted box{GhostedBox{strides[1], strides[2]}};
  if constexpr (on_gpu) box.row_ends = RowEnds::of(buffers, partition, piece);
  return box;
}

}  // namespace

void add_ghosted_update(Program& program, const StencilBuffers& buffers,
                        const std::vector<int>& partitions) {
  using Ghosted = std::conditional_t<on_gpu, GpuGhostedBox, HostGhostedBox>;
  std::vector<UpdatePiece<Ghosted>> pieces;
  for (const int p : partitions)
    for (const Box& piece : buffers.pieces(buffers.layout()[p].box))
      pieces.push_back({p, piece, surroundings_of<Ghosted>(buffers, p, piece)});
  add_update(program, buffers, partitions, pieces);
}

}  // namespace partita
