// Splits the OpenMP thread pool into groups, each led by a std::thread.
//
// Nested parallel regions would be simpler, but libgomp starts new threads for each one, which
// costs far more than a launch. A std::thread has a pool of its own that lasts.
#pragma once

#include "partita/backend/kokkos.hpp"

// Kokkos 3.7 has no groups here, since neither way in lead_thread_group() works with it.
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(PARTITA_GPU) && KOKKOS_VERSION / 100 != 307
#define PARTITA_THREAD_GROUPS 1

#include <sched.h>

#include <mutex>

namespace partita::detail {

// Ends the main pool's threads while it exists. Idle, they would spin on the groups' cores, and
// libgomp would see more threads than cores and put every waiting thread to sleep.
class PausedPool {
 public:
  PausedPool() : cpus_(Space().concurrency()) {
#pragma omp parallel num_threads(size())
    sched_getaffinity(0, sizeof(cpu_set_t), &cpus_[omp_get_thread_num()]);
    omp_pause_resource_all(omp_pause_soft);
  }

  ~PausedPool() { lend_cpus(0, size()); }

  // Starts the calling thread's pool on the CPUs that the main pool's threads from `first` had.
  void lend_cpus(int first, int count) const {
#pragma omp parallel num_threads(count)
    sched_setaffinity(0, sizeof(cpu_set_t), &cpus_[first + omp_get_thread_num()]);
  }

 private:
  int size() const { return static_cast<int>(cpus_.size()); }

  std::vector<cpu_set_t> cpus_;
};

// Makes the calling thread the leader of a group, and returns the instance that it may launch on.
inline Instance lead_thread_group(int threads) {
#if KOKKOS_VERSION >= 40000
  return Space(threads);
#else
  // Kokkos 3.4 has no instances, but it keeps its pool in a thread-local variable.
  static std::mutex globals;
  const std::lock_guard lock(globals);
  const int all_threads = Kokkos::Impl::g_openmp_hardware_max_threads;
  omp_set_num_threads(threads);  // or Kokkos starts a whole pool just to count it
  Space::impl_initialize(threads);
  Kokkos::Impl::g_openmp_hardware_max_threads = all_threads;
  const auto release = [](Kokkos::Impl::OpenMPExec* pool) {
    pool->clear_thread_data();
    Kokkos::HostSpace().deallocate(pool, sizeof(*pool));
  };
  return {Space(), std::shared_ptr<void>(Kokkos::Impl::t_openmp_instance, release)};
#endif
}

}  // namespace partita::detail

#endif
