#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// From the samples, fills in the baseline, the limit, each speed-up and break-even, and the
// verdict.
void judge(Comparison& comparison);

// A lambda's winner is one that the library offers.
bool can_win(const Result& result);

// "launches" or "memory", if the two yardsticks explain half of a result's time, and otherwise
// "its own work". Empty if they were not timed.
std::string bound_of(const Result& result, const Comparison& comparison);

// Sets the two yardsticks against the time of a judged baseline. Empty if there is none.
std::string what_bounds(const Comparison& comparison);

}  // namespace partita
