// A program's records, joined over its threads and processes.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "miniapp/profile/record.hpp"

namespace partita::profile {

// All the events of one kind and label. Counts and times add up over threads and processes.
struct Events {
  std::string label;
  Device device = Device::serial;
  Totals totals{};

  // These are of a kernel. The last four tell of its latest launch.
  enum class Launcher { kokkos, library, chain };
  Launcher launcher = Launcher::kokkos;
  bool in_time_loop = false;
  bool reduces = false;
  std::string region = {};  // the innermost, if any
  std::string next = {};    // the label of the first other kernel after it
  Nanoseconds last_time = 0;

  double host_seconds() const;

  // On the device: the host's time where a launch blocks, and otherwise an estimate from those that
  // were timed between fences, if any were.
  std::optional<double> device_seconds() const;
  double seconds() const { return device_seconds().value_or(host_seconds()); }

  double quantile_seconds(double share) const;  // of the host's durations, to about 10%
};

struct Run {
  std::vector<std::string> labels;
  Device device;
  std::int64_t launches = 0;
  std::int64_t repeats = 0;
  double seconds = 0;  // from each first launch to the return of the last
};

// Each list has the longest first; allocations have the most frequent first.
struct Profile {
  int processes = 0;
  int missing_ranks = 0;         // that a launcher started, and that left no record
  int unfinished_processes = 0;  // that never called Kokkos::finalize
  int launching_threads = 0;     // over all processes
  int threads_with_runs = 0;
  int openmp_threads = 0;
  bool reports_fences = false;
  bool overflowed = false;
  double seconds = 0;  // of the longest process, from Kokkos::initialize to its last event

  std::vector<Events> kernels;
  std::vector<Events> regions;
  std::vector<Events> fences;
  std::vector<Events> deep_copies;
  std::vector<Events> allocations;
  std::vector<Run> runs;

  Device busiest_device() const;  // by launches
  bool is_partial() const { return missing_ranks > 0 || unfinished_processes > 0; }
};

Totals sum_of(const std::vector<Events>& list);

std::string name_of(Device device);

std::vector<std::filesystem::path> records_in(const std::filesystem::path& folder);

// Throws InputError for a file that is no record.
Profile read_profile(const std::vector<std::filesystem::path>& records);

}  // namespace partita::profile
