#pragma once

#include "miniapp/input/case.hpp"

namespace partita {

struct Memory {
  double host = 0;
  double gpu = 0;
};

// The most that a run of this workload holds at once. Workloads run one after another.
Memory memory_needed(const Case& run, const WorkloadChoice& workload);

// Empty if the workload fits; otherwise what it needs, and what to do.
std::string memory_shortfall(const Case& run, const WorkloadChoice& workload,
                             const Memory& available);

// Throws std::runtime_error if some workload needs more than is available.
void require_memory(const Case& run, const Memory& available);

}  // namespace partita
