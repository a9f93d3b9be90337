#include "miniapp/measure/inspection.hpp"

#include <numeric>

#include "miniapp/workloads/recipes.hpp"
#include "partita/benchmarking.hpp"
#include "partitions/schedule.hpp"

namespace partita {
namespace {

std::pair<std::string, Program> outline_of(const Case& the_case, const Layout& layout) {
  for (const WorkloadChoice& workload : the_case.workloads)
    if (workload.recipe.outline) return {workload.label, workload.recipe.outline(layout)};
  return {"stencil", stencil_recipe({}).outline(layout)};
}

}  // namespace

GraphInspection inspect_graph(const Case& the_case, int parts) {
  const Stopwatch building;
  auto [label, program] = outline_of(the_case, the_case.layout);
  GraphInspection inspection{label, std::move(program.graph), building.seconds(), 0, parts, {}};
  for (const auto& neighbours : program.neighbours)
    for (const Neighbour& neighbour : neighbours) inspection.halo_bytes += neighbour.bytes / 2;
  if (parts == 0) return inspection;

  const TaskGraph& graph = inspection.graph;
  AssignmentProblem problem{the_case.layout, program.neighbours,
                            partition_costs(graph, graph.costs(), the_case.layout.size()), parts};
  std::vector<double> task_costs = graph.costs();
  if (the_case.deal.cost == BoxCost::given) {
    // A box's tasks share its given cost as they share its modelled one.
    for (int task = 0; task < graph.size(); ++task) {
      const int box = graph.tasks[task].partition;
      task_costs[task] *=
          box == no_partition ? 0 : the_case.layout[box].cost.value_or(0) / problem.costs[box];
    }
    for (int box = 0; box < the_case.layout.size(); ++box)
      problem.costs[box] = the_case.layout[box].cost.value_or(0);
  }
  const double total = std::accumulate(task_costs.begin(), task_costs.end(), 0.0);
  for (const std::string& name : partitioner_names()) {
    if (!why_unavailable(name).empty()) continue;
    const Stopwatch partitioning;
    const Assignment assignment = assign(name, problem);
    const double seconds = partitioning.seconds();
    const double makespan =
        make_schedule(graph, assignment, parts, Join::edges).makespan(task_costs);
    inspection.trials.push_back({name, assess(assignment, problem),
                                 makespan > 0 ? total / makespan : 1, seconds, assignment});
  }
  return inspection;
}

RankModel model_ranks(const Case& the_case, const std::vector<int>& counts,
                      const ModelSpeeds& speeds) {
  const Layout& layout = the_case.layout.whole();
  const NeighbourGraph neighbours = outline_of(the_case, layout).second.neighbours;
  RankModel model{the_case.deal.mapping ? "mapping" : the_case.deal.partitioner,
                  the_case.deal.each_level,
                  speeds,
                  {}};
  const std::vector<double> costs = box_costs(layout, the_case.deal.cost);
  for (const int ranks : counts)
    model.forecasts.push_back(
        forecast(layout, neighbours, costs, the_case.deal.to_ranks(layout, ranks), ranks, speeds));
  return model;
}

}  // namespace partita
