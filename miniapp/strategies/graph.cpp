// The tasks and their edges on the library's GraphScheduler, built once and replayed.
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class GraphReplay : public Strategy {
 public:
  GraphReplay(const Job& job, int most_nodes, int width)
      : job_(job),
        width_(width),
        scheduler_(
            main_instance(), job.graph, branches(),
            [&](GraphNode& node, int task, int parity) {
              job.launchers.append(node, job.graph.tasks[task], parity);
            },
            most_nodes) {}

  void prime() override {
    if (GraphScheduler::is_native()) run(0, job_.graph.parities);
  }

  void run(int first, int last) override {
    for (int step = first; step < last; ++step) {
      job_.launchers.traced(main_instance(), {0, {}, 0}, [&] {
        scheduler_.submit(step, [&](int task) {
          job_.launchers.launch(main_instance(), 0, job_.graph.tasks[task], step);
        });
      });
    }
  }

  Description describe() const override {
    Description description{job_.graph.size(),
                            {{"submits", std::int64_t{scheduler_.submits()}},
                             {"joins", std::int64_t{scheduler_.join_nodes()}}}};
    if (has_branches()) description.facts.emplace_back("width", std::int64_t{width_});
    if (!GraphScheduler::is_native())
      description.notes.emplace_back(
          "on this backend Kokkos runs a graph's nodes one after another");
    return description;
  }

 private:
  bool has_branches() const { return job_.layout.size() > width_; }

  Assignment branches() const {
    if (!has_branches()) return {};
    return assign("round-robin",
                  {job_.layout, job_.neighbours, box_costs(job_.layout, BoxCost::cells), width_});
  }

  const Job& job_;
  int width_;
  GraphScheduler scheduler_;
};

}  // namespace

StrategyRecipe graph_recipe(const GraphOptions& options) {
  StrategyRecipe recipe{Tables::where_needed, {}, Pattern::graph};
  for (const int width : options.widths)
    recipe.candidates.push_back(factory<GraphReplay>(options.most_nodes, width));
  return recipe;
}

}  // namespace partita
