#pragma once

#include "miniapp/workloads/euler/options.hpp"

namespace partita::euler {

// Each conserved component after the checked steps, box after box. It is computed on the host from
// the definition, and shares neither launches, the halo nor the physics with the kernels.
std::vector<std::vector<double>> oracle(const Layout& layout, const HaloRules& rules,
                                        bool conservative);

}  // namespace partita::euler
