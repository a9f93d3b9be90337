#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// From the samples, fills in the baseline, the limit, each speed-up and break-even, and the
// verdict.
void judge(Comparison& comparison);

// Sets the two yardsticks against the time of a judged baseline. Empty if there is none.
std::string what_bounds(const Comparison& comparison);

}  // namespace partita
