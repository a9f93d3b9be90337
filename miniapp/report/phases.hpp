#pragma once

#include <ostream>

#include "miniapp/measure/results.hpp"

namespace partita {

// For a step of many kernels: each one's share, under `separate` and fused, and what bounds it.
void print_phases(std::ostream& out, const Comparison& comparison);

}  // namespace partita
