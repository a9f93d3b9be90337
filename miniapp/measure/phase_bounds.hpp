#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// The time that a phase would take if only one thing held it up, from this run's yardsticks.
struct PhaseBound {
  PhaseDemand demand;
  double launch_seconds;  // with a launch for each box
  double memory_seconds;
  double arithmetic_seconds;

  const char* when_separate() const;
  const char* when_fused() const;
};

// Empty unless the workload says what its phases demand, and its yardsticks were timed.
std::vector<PhaseBound> phase_bounds(const Comparison& comparison);

}  // namespace partita
