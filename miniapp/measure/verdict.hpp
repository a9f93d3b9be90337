#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// From the samples, fills in the baseline, the limit, each speed-up and break-even, and the
// verdict.
void judge(Comparison& comparison);

}  // namespace partita
