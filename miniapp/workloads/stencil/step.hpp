// The stencil's step, whichever kernel updates it: an exchange, the update, and averaging down.
#pragma once

#include "miniapp/program/step.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

struct StencilUpdate {
  KernelKind kernel;
  Exchanged read;  // on odd steps, these two trade places
  Exchanged written;

  // Has a task for each of these boxes.
  std::function<std::shared_ptr<Phase>(const std::vector<int>& boxes)> make_phase;
};

// For a mesh that runs, or for an outline.
Program stencil_step(Mesh& mesh, const StencilOptions& options, const StencilUpdate& update);

StencilUpdate lambda_update(Mesh& mesh, const StencilOptions& options, const StencilFields& fields);

// The tuned one under halo: copy.
StencilUpdate ghosted_update(const StencilBuffers& buffers);

// With no phase yet.
inline StencilUpdate update_of(KernelKind kernel, const StencilFields& fields) {
  const auto& [even, odd] = fields;
  return {kernel, exchanged<double>({even, odd}), exchanged<double>({odd, even}), {}};
}

}  // namespace partita
