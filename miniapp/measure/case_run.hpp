// Runs a case: each workload on the whole layout, and then on each level.
#pragma once

#include "miniapp/measure/budget.hpp"
#include "miniapp/measure/results.hpp"

namespace partita {

struct Outcome {
  std::vector<Comparison> comparisons;
  int interrupted_by = 0;                   // a signal's number, if the results are partial
  std::vector<std::string> unwritten = {};  // why a workload could not write a file of its own
};

// The case must outlive the outcome.
Outcome run_case(const Case& the_case, const Budget& budget, const Progress& progress);

}  // namespace partita
