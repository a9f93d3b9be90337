#include <algorithm>
#include <stdexcept>

#include "partita/backend/kokkos.hpp"
#include "partita/schedulers.hpp"

namespace partita {
namespace {

// The predecessors of each are counted from the first.
struct TasksOfAGraph {
  int first;
  std::vector<std::vector<int>> predecessors;
};

// CUDA's time to instantiate a graph grows with the square of its nodes, so a huge step is better
// as several.
int most_nodes_for(int tasks) { return tasks <= 32768 ? tasks : 2048; }

// The order of a branch implies most of the true edges, and the rest are kept.
std::vector<std::vector<Edge>> edges_in_branches(const TaskGraph& graph,
                                                 const Assignment& branches) {
  if (branches.empty()) return graph.edges_into;
  const int width = std::max(*std::max_element(branches.begin(), branches.end()), 0) + 1;
  return make_schedule(graph, branches, width, Join::edges).as_edges();
}

// Without native graphs, Kokkos recurses along every path from each sink at every submit, so wide
// layers multiply and long paths can overflow the stack. It runs one node at a time there anyway,
// so nothing is lost by cutting the step into several graphs where either would happen.
std::vector<TasksOfAGraph> cut_into_graphs(const TaskGraph& graph,
                                           const std::vector<std::vector<Edge>>& edges_into,
                                           int most_nodes) {
  constexpr double most_paths_per_task = 64;
  constexpr int longest_path = 1000;
  std::vector<TasksOfAGraph> stretches;
  std::vector<double> paths(graph.size(), 1);
  std::vector<int> depth(graph.size(), 1);
  double all_paths = 0;
  for (int task = 0; task < graph.size(); ++task) {
    const int first = task > 0 ? stretches.back().first : 0;
    std::vector<int> predecessors;
    for (const Edge& edge : edges_into[task]) {
      if (edge.lag != 0 || edge.from < first) continue;
      predecessors.push_back(edge.from - first);
      paths[task] += paths[edge.from];
      depth[task] = std::max(depth[task], depth[edge.from] + 1);
    }
    all_paths += paths[task];
    const bool too_tangled =
        all_paths > most_paths_per_task * (task - first + 1) || depth[task] > longest_path;
    const bool at_host_task = graph.tasks[task].on_host || graph.tasks[first].on_host;
    if (task == 0 || at_host_task || task - first == most_nodes ||
        (too_tangled && !detail::has_native_graphs)) {
      stretches.push_back({task, {}});
      predecessors.clear();
      all_paths = paths[task] = depth[task] = 1;
    }
    stretches.back().predecessors.push_back(std::move(predecessors));
  }
  return stretches;
}

}  // namespace

bool GraphScheduler::is_native() { return detail::has_native_graphs; }

GraphScheduler::GraphScheduler(const Instance& exec, const TaskGraph& graph,
                               const Assignment& branches, const Append& append, int most_nodes) {
  for (const TasksOfAGraph& tasks :
       cut_into_graphs(graph, edges_in_branches(graph, branches),
                       most_nodes > 0 ? most_nodes : most_nodes_for(graph.size()))) {
    Stretch& stretch = stretches_.emplace_back(Stretch{tasks.first, {}});
    if (graph.tasks[tasks.first].on_host) continue;
    for (int parity = 0; parity < graph.parities; ++parity)
      stretch.by_parity.push_back(std::make_unique<detail::KernelGraph>(
          exec, tasks.predecessors,
          [&](int kernel, GraphNode& node) { append(node, tasks.first + kernel, parity); }));
  }
}

// Submits follow each other on one instance, which covers the edges between graphs and steps.
void GraphScheduler::submit(int step, const CallOnHost& call) const {
  for (const Stretch& stretch : stretches_) {
    if (!stretch.by_parity.empty())
      stretch.by_parity[step % stretch.by_parity.size()]->submit();
    else if (call)
      call(stretch.first);
    else
      throw std::invalid_argument("partita::GraphScheduler::submit needs a call for host tasks");
  }
}

int GraphScheduler::submits() const {
  return static_cast<int>(std::count_if(stretches_.begin(), stretches_.end(),
                                        [](const Stretch& one) { return !one.by_parity.empty(); }));
}

int GraphScheduler::join_nodes() const {
  int joins = 0;
  for (const Stretch& stretch : stretches_)
    if (!stretch.by_parity.empty()) joins += stretch.by_parity[0]->join_nodes();
  return joins;
}

}  // namespace partita
