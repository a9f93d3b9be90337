// Kokkos loops on the host's threads, for callers that do not include Kokkos.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace partita {

using HostWork = std::function<void(int)>;

int host_threads();

enum class Dealing {
  in_blocks,  // each thread takes one run of indices
  on_demand,  // each takes the next index when it is free
};

void host_for(const std::string& label, int count, Dealing dealing, const HostWork& work);

// For untimed work, such as a check. It has threads of its own where Kokkos has none on the host.
void on_all_cores(const std::string& label, int count, const HostWork& work);

// A Kokkos::WorkGraphPolicy. One policy serves one run, so each run pays for making it.
class HostWorkGraph {
 public:
  explicit HostWorkGraph(const std::vector<std::vector<int>>& successors);
  ~HostWorkGraph();

  void run(const std::string& label, const HostWork& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

int host_thread_number();

}  // namespace partita
