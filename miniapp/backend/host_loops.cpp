#include "miniapp/backend/host_loops.hpp"

#include <atomic>
#include <future>

#include "miniapp/backend/host.hpp"
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita {

int host_threads() { return HostThreads().concurrency(); }

int host_thread_number() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_thread_num();
#else
  return 0;
#endif
}

void host_for(const std::string& label, int count, Dealing dealing, const HostWork& work) {
  const auto run = [&](int indices, const auto& body) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<HostThreads>(0, indices).set_chunk_size(1),
                         body);
  };
  if (dealing == Dealing::in_blocks) return run(count, [&work](int index) { work(index); });
  std::atomic<int> next = 0;
  run(host_threads(), [&](int /*thread*/) {
    for (int index = next++; index < count; index = next++) work(index);
  });
}

void on_all_cores(const std::string& label, int count, const HostWork& work) {
  if (host_threads() > 1) return host_for(label, count, Dealing::on_demand, work);
  std::atomic<int> next = 0;
  const auto take_turns = [&] {
    for (int index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  for (int n = 1; n < std::min(count, usable_cpus() / ranks::count_on_node()); ++n)
    helpers.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

struct HostWorkGraph::State {
  using Policy = Kokkos::WorkGraphPolicy<std::int32_t, HostThreads>;
  Policy::graph_type graph;
};

HostWorkGraph::HostWorkGraph(const std::vector<std::vector<int>>& successors)
    : state_(std::make_unique<State>()) {
  auto& graph = state_->graph;
  graph.row_map = decltype(graph.row_map)("partita::work graph rows", successors.size() + 1);
  for (std::size_t node = 0; node < successors.size(); ++node)
    graph.row_map(node + 1) = graph.row_map(node) + static_cast<int>(successors[node].size());
  graph.entries =
      decltype(graph.entries)("partita::work graph edges", graph.row_map(successors.size()));
  for (std::size_t node = 0; node < successors.size(); ++node)
    std::copy(successors[node].begin(), successors[node].end(),
              graph.entries.data() + graph.row_map(node));
}

HostWorkGraph::~HostWorkGraph() = default;

void HostWorkGraph::run(const std::string& label, const HostWork& work) {
  Kokkos::parallel_for(label, State::Policy(state_->graph), [&work](int node) { work(node); });
}

}  // namespace partita
