#pragma once

#include "miniapp/measure/variants.hpp"

namespace partita {

// All that a case compares for a workload, the most telling first, so that a budget cuts off the
// least: one of each strategy before a second of any, and the likely winner before the others.
std::vector<VariantChoice> line_up(const Case& run, const WorkloadChoice& workload,
                                   const std::vector<KernelKind>& kernels);

}  // namespace partita
