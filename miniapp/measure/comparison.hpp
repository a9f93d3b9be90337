// Runs a case: checks every strategy, then times them all, round by round.
#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

using Progress = std::function<void(const std::string&)>;

struct Outcome {
  std::vector<Comparison> comparisons;
  int interrupted_by = 0;                   // a signal's number, if the results are partial
  std::vector<std::string> unwritten = {};  // why a workload could not write a file of its own
};

// The case must outlive the outcome.
Outcome run_case(const Case& run, const Progress& progress);

}  // namespace partita
