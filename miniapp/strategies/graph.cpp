// The tasks and their edges as a Kokkos graph, built once for each buffer parity and replayed.
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

using Edges = std::vector<std::vector<Edge>>;

// CUDA is slow to build and to replay a graph with thousands of parallel branches. So partitions
// are dealt to `width` chains, whose order implies most of the true edges; the rest are kept.
Edges in_chains(const Job& job, int width) {
  const Assignment chains = assign(
      "round-robin", {job.layout, job.neighbours, box_costs(job.layout, BoxCost::cells), width});
  return make_schedule(job.graph, chains, width, Join::edges).as_edges();
}

// The predecessors of each task of one stretch, counted from the stretch's first task. A host task
// cannot be a node, so it is a stretch by itself.
struct Stretch {
  int first;
  std::vector<std::vector<int>> predecessors;
};

// Without native graphs, Kokkos recurses along every path from each sink at every submit, so wide
// layers multiply and long chains can overflow the stack. It runs one node at a time there anyway,
// so nothing is lost by cutting the step into several graphs where either would happen.
std::vector<Stretch> stretches_of(const TaskGraph& graph, const Edges& edges_into, int most_nodes) {
  constexpr double most_paths_per_task = 64;
  constexpr int longest_chain = 1000;
  std::vector<Stretch> stretches;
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
        all_paths > most_paths_per_task * (task - first + 1) || depth[task] > longest_chain;
    const bool at_host_task = graph.tasks[task].on_host || graph.tasks[first].on_host;
    if (task == 0 || at_host_task || task - first == most_nodes ||
        (too_tangled && !KernelGraph::is_native())) {
      stretches.push_back({task, {}});
      predecessors.clear();
      all_paths = paths[task] = depth[task] = 1;
    }
    stretches.back().predecessors.push_back(std::move(predecessors));
  }
  return stretches;
}

class GraphReplay : public Strategy {
 public:
  GraphReplay(const Job& job, int most_nodes, int width) : job_(job), width_(width) {
    for (const Stretch& stretch :
         stretches_of(job.graph, is_chained() ? in_chains(job, width) : job.graph.edges_into,
                      most_nodes > 0 ? most_nodes : KernelGraph::most_nodes(job.graph.size()))) {
      const Task* tasks = &job.graph.tasks[stretch.first];
      Part& part = parts_.emplace_back(Part{tasks, {}});
      for (int parity = 0; parity < job.graph.parities && !tasks->on_host; ++parity)
        part.graphs.push_back(std::make_unique<KernelGraph>(
            main_instance(), stretch.predecessors, [&](int kernel, GraphNode& node) {
              job.launchers.append(node, tasks[kernel], parity);
            }));
    }
  }

  void prime() override {
    if (KernelGraph::is_native()) run(0, job_.graph.parities);
  }

  // Submits follow each other on one instance, which covers the edges between steps.
  void run(int first, int last) override {
    for (int step = first; step < last; ++step) {
      job_.launchers.traced(main_instance(), {0, {}, 0}, [&] {
        for (const Part& part : parts_) {
          if (part.first->on_host)
            job_.launchers.launch(main_instance(), 0, *part.first, step);
          else
            part.graphs[step % part.graphs.size()]->submit();
        }
      });
    }
  }

  Description describe() const override {
    std::int64_t submits = 0;
    std::int64_t joins = 0;
    for (const Part& part : parts_) {
      if (part.first->on_host) continue;
      submits += 1;
      joins += part.graphs[0]->join_nodes();
    }
    Description description{job_.graph.size(), {{"submits", submits}, {"joins", joins}}};
    if (is_chained()) description.facts.emplace_back("width", std::int64_t{width_});
    if (!KernelGraph::is_native())
      description.notes.emplace_back(
          "on this backend Kokkos runs a graph's nodes one after another");
    return description;
  }

 private:
  struct Part {
    const Task* first;
    std::vector<std::unique_ptr<KernelGraph>> graphs;  // by parity
  };

  bool is_chained() const { return job_.layout.size() > width_; }

  const Job& job_;
  int width_;
  std::vector<Part> parts_;
};

}  // namespace

StrategyRecipe graph_recipe(const GraphOptions& options) {
  StrategyRecipe recipe{Tables::where_needed, {}, Pattern::graph};
  for (const int width : options.widths)
    recipe.candidates.push_back(factory<GraphReplay>(options.most_nodes, width));
  return recipe;
}

}  // namespace partita
