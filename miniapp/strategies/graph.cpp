// The tasks and their edges as a Kokkos graph, built once for each buffer parity and replayed.
#include "miniapp/catalogue.hpp"

namespace partita {
namespace {

// The predecessors of each task of one stretch, counted from the stretch's first task.
struct Stretch {
  int first;
  std::vector<std::vector<int>> predecessors;
};

// Without native graphs, Kokkos recurses along every path from each sink at every submit, so wide
// layers multiply and long chains can overflow the stack. It runs one node at a time there anyway,
// so nothing is lost by cutting the step into several graphs where either would happen.
std::vector<Stretch> stretches_of(const TaskGraph& graph, int most_nodes) {
  constexpr double most_paths_per_task = 64;
  constexpr int longest_chain = 1000;
  std::vector<Stretch> stretches{{0, {}}};
  std::vector<double> paths(graph.size(), 1);
  std::vector<int> depth(graph.size(), 1);
  double all_paths = 0;
  for (int task = 0; task < graph.size(); ++task) {
    const int first = stretches.back().first;
    std::vector<int> predecessors;
    for (const Edge& edge : graph.edges_into[task]) {
      if (edge.lag != 0 || edge.from < first) continue;
      predecessors.push_back(edge.from - first);
      paths[task] += paths[edge.from];
      depth[task] = std::max(depth[task], depth[edge.from] + 1);
    }
    all_paths += paths[task];
    const bool too_tangled =
        all_paths > most_paths_per_task * (task - first + 1) || depth[task] > longest_chain;
    if (task - first == most_nodes || (too_tangled && !KernelGraph::is_native())) {
      stretches.push_back({task, {}});
      predecessors.clear();
      all_paths = paths[task] = depth[task] = 1;
    }
    stretches.back().predecessors.push_back(std::move(predecessors));
  }
  return stretches;
}

// CUDA's time to instantiate a graph grows with the square of its nodes, so a huge step is cut too.
int automatic_nodes(const TaskGraph& graph) { return graph.size() <= 32768 ? graph.size() : 2048; }

class Graph : public Strategy {
 public:
  Graph(const Job& job, int most_nodes) : job_(job), graphs_(job.graph.parities) {
    for (const Stretch& stretch :
         stretches_of(job.graph, most_nodes > 0 ? most_nodes : automatic_nodes(job.graph))) {
      for (int parity = 0; parity < job.graph.parities; ++parity) {
        graphs_[parity].push_back(
            std::make_unique<KernelGraph>(stretch.predecessors, [&](int kernel, GraphNode& node) {
              job.launchers.append(node, job.graph.tasks[stretch.first + kernel], parity);
            }));
      }
    }
  }

  void prime() override {
    if (KernelGraph::is_native()) run(0, job_.graph.parities);
  }

  // Submits follow each other on one instance, which covers the edges between steps.
  void run(int first, int last) override {
    for (int step = first; step < last; ++step) {
      job_.launchers.traced(main_instance(), {0, {}, 0}, [&] {
        for (const auto& graph : graphs_[step % graphs_.size()]) graph->submit();
      });
    }
  }

  Description describe() const override {
    const auto submits = static_cast<std::int64_t>(graphs_[0].size());
    std::int64_t joins = 0;
    for (const auto& graph : graphs_[0]) joins += graph->join_nodes();
    Description description{job_.graph.size(), {{"submits", submits}, {"joins", joins}}};
    if (!KernelGraph::is_native())
      description.notes.emplace_back(
          "on this backend Kokkos runs a graph's nodes one after another");
    return description;
  }

 private:
  const Job& job_;
  std::vector<std::vector<std::unique_ptr<KernelGraph>>> graphs_;  // by parity
};

}  // namespace

StrategyRecipe graph_recipe(Options& options) {
  const Setting nodes = options.get("nodes", Node::of(std::string("auto")));
  return {Tables::where_needed,
          {factory<Graph>(nodes.is("auto") ? 0 : static_cast<int>(nodes.whole(1, 1 << 30)))}};
}

}  // namespace partita
