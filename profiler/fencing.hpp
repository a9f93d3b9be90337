// How the profiler waits for a GPU, to time a launch that does not block.
#pragma once

#include "miniapp/profile/record.hpp"

namespace partita::profile {

struct Fencing {
  void (*kokkos_fence)(std::uint32_t device_id) = nullptr;
  int (*in_parallel)() = nullptr;                   // OpenMP's, if the program has it
  std::uint64_t interval = default_fence_interval;  // in launches of a label; 0 for never

  // Kokkos' fence waits for the whole device, which ends any capture of a stream with an error.
  // So on CUDA this waits only for the default instance, unless the user asks for fences.
  bool is_asked_for = false;

  // False if it cannot wait for that launch without harm.
  bool wait(std::uint32_t device_id) const;
};

}  // namespace partita::profile
