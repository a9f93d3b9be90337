// halo: copy. The update finds its neighbours in ghost cells, which the exchange has filled.
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

void add_ghosted_update(Program& program, const StencilBuffers& buffers,
                        const std::vector<int>& partitions) {
  using Ghosted = std::conditional_t<on_gpu, GhostedBox, HostGhostedBox>;
  std::vector<UpdatePiece<Ghosted>> pieces;
  for (const int p : partitions) {
    const std::array<int, 3> strides = buffers.kernel_strides(p);
    for (const Box& piece : buffers.pieces(buffers.layout()[p].box))
      pieces.push_back({p, piece, Ghosted{GhostedBox{strides[1], strides[2]}}});
  }
  add_update(program, buffers, partitions, pieces);
}

}  // namespace partita
