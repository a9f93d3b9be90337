#pragma once

#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

// Every cell after the checked steps: component after component, partition after partition.
// Computed on the host from the definition, with neither the halo plan nor the kernels.
std::vector<double> reference_stencil(const Layout& layout, const StencilOptions& options);

}  // namespace partita
