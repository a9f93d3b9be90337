// halo: copy. The update finds its neighbours in ghost cells, which the exchange has filled.
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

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
