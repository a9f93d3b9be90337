#pragma once

#include "miniapp/input/case.hpp"

namespace partita {

struct Memory {
  double host = 0;
  double gpu = 0;
  bool gpu_in_host = false;  // on an APU, what the GPU takes is taken from the host
};

struct Shortfall {
  const char* memory;
  double needed;
  double available;
};

// The GPU's figures if it lacks room, and otherwise the host's.
Shortfall shortfall_of(const Memory& needed, const Memory& available);

// The most that a run of this workload holds at once. Workloads run one after another.
Memory memory_needed(const Case& the_case, const WorkloadChoice& workload);

// Empty if the workload fits; otherwise what it needs, and what to do.
std::string memory_shortfall(const Case& the_case, const WorkloadChoice& workload,
                             const Memory& available);

// Throws std::runtime_error if some workload needs more than is available.
void require_memory(const Case& the_case, const Memory& available);

}  // namespace partita
