// halo: copy. The tuned update finds its neighbours in ghost cells, which the halo has filled.
#include "miniapp/workloads/stencil/step.hpp"

namespace partita {

StencilUpdate ghosted_update(const StencilBuffers& buffers) {
  StencilUpdate update = update_of(KernelKind::tuned, buffers.fields);
  update.make_phase = [&](const std::vector<int>& boxes) {
    using Ghosted = std::conditional_t<on_gpu, GpuGhostedBox, HostGhostedBox>;
    std::vector<UpdatePiece<Ghosted>> pieces;
    for (const int p : boxes) {
      const std::array<int, 3> strides = buffers.kernel_strides(p);
      for (const Box& piece : buffers.pieces(p))
        pieces.push_back(
            {p, piece, Ghosted::of({strides[1], strides[2]}, buffers.layout[p].box, piece)});
    }
    return update_phase(buffers, boxes, pieces);
  };
  return update;
}

}  // namespace partita
