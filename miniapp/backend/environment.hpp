// What a job's launcher and its user say through the environment.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace partita {

using Environment = std::function<const char*(const char* name)>;  // null if it is not set

inline const char* own_environment(const char* name) { return std::getenv(name); }

// At least how many ranks a launcher has started, or 0 if none has. The first that answers counts,
// since mpirun passes on the variables of the Slurm step that carries it.
inline int launched_ranks(const Environment& environment = own_environment) {
  const auto number = [&](const char* name) {
    const char* text = environment(name);
    return text != nullptr ? std::atoi(text) : -1;
  };
  for (const char* size : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
    if (number(size) > 0) return number(size);
  // PALS tells only the ranks on this node.
  if (number("PALS_RANKID") >= 0)
    return std::max(number("PALS_RANKID") + 1, number("PALS_LOCAL_SIZE"));
  // A batch script has SLURM_PROCID too, and an interactive shell is a step of one task.
  if (number("SLURM_STEP_NUM_TASKS") > 1) return number("SLURM_STEP_NUM_TASKS");
  return std::max(number("PMI_RANK"), number("PMIX_RANK")) + 1;
}

// Whether the user has told Kokkos which GPU a rank takes. Before 3.7, it knew fewer ways.
inline bool gpu_is_chosen(const std::vector<std::string>& kokkos_arguments, int kokkos_version,
                          const Environment& environment = own_environment) {
  const auto given = [&](const char* variable, const char* flag) {
    return environment(variable) != nullptr ||
           std::any_of(kokkos_arguments.begin(), kokkos_arguments.end(),
                       [&](const std::string& argument) { return argument.rfind(flag, 0) == 0; });
  };
  return given("KOKKOS_DEVICE_ID", "--kokkos-device") ||
         given("KOKKOS_NUM_DEVICES", "--kokkos-num-devices") ||
         (kokkos_version >= 30700 &&
          (given("KOKKOS_MAP_DEVICE_ID_BY", "--kokkos-map-device-id-by") ||
           environment("KOKKOS_VISIBLE_DEVICES") != nullptr));
}

}  // namespace partita
