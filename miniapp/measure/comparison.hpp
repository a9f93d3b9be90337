// Compares the strategies on one workload and layout: checks each, then times them round by round.
#pragma once

#include "miniapp/measure/attempt.hpp"
#include "miniapp/measure/budget.hpp"
#include "miniapp/measure/results.hpp"

namespace partita {

// Fills in `comparison`, whose workload is set, and keeps what was found if it is interrupted.
// Returns the workload, if it could be made. A verdict is reached even beyond the budget.
std::unique_ptr<Workload> compare_on(const Case& the_case, const Layout& layout,
                                     Comparison& comparison, const Budget& budget,
                                     const Progress& progress);

void skip_everything(const Case& the_case, const Setback& setback, Comparison& comparison);

}  // namespace partita
