#pragma once

#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

// All of a box's ghost cells, as disjoint boxes.
std::vector<Box> ghost_shell(const Box& box, int width, int dimensions);

// Each is listed component after component, and partition after partition.
struct ExpectedStencil {
  std::vector<double> cells;   // after the checked steps
  std::vector<double> ghosts;  // only with corners: each ghost_shell, as the last step reads it
};

// Computed on the host from the definition, with neither the halo plan nor the kernels.
ExpectedStencil expected_stencil(const Layout& layout, const StencilOptions& options);

}  // namespace partita
