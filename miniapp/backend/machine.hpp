// Starts Kokkos and describes the machine. Like most headers here, it does not include Kokkos, so
// that only the files which launch kernels go through the GPU compiler.
#pragma once

#include <string>
#include <vector>
#include "partita/schedulers.hpp"

namespace partita {

// Kokkos runs while the first of these exists. Throws std::runtime_error if the backend's device is
// missing.
class Runtime {
 public:
  explicit Runtime(std::vector<std::string> kokkos_arguments = {});
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

 private:
  bool first_;
};

// What is known without a Runtime.
struct Build {
  std::string version;
  std::string backend;
  std::string kokkos;
  bool kokkos_kernels;
  std::string compiler;
  std::string flags;
  bool gpu;
  int lanes;  // threads that run in lockstep
};

struct Machine {
  std::string device;
  std::string cpu;
  int threads = 1;  // that the device runs at once
  int ranks = 1;
  bool threads_bound = false;
  double cache_bytes = 0;  // the device's last-level cache; 0 if unknown
  bool tool_loaded = false;
  bool gpu_shares_host_memory = false;
};

const Build& build();
Machine machine();

double free_gpu_bytes();  // 0 on a host backend
int ranks_on_own_gpu();   // every rank must call this

// The driver gives only the L2 of one die, and an MI300 has a larger cache behind those.
double gpu_cache_bytes(const std::string& architecture, double l2_bytes);

// Names a stretch of the run for Kokkos Tools.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const std::string& name);
  ~ProfilingRegion();
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
};

// The instance that every strategy but `instances` launches on.
const Instance& main_instance();

}  // namespace partita
