#include "miniapp/measure/inspection.hpp"

#include <numeric>

#include "miniapp/workloads/recipes.hpp"
#include "partita/benchmarking.hpp"
#include "partitions/schedule.hpp"

namespace partita {
namespace {

std::pair<std::string, Program> outline_of(const Case& run, const Layout& layout) {
  for (const WorkloadChoice& workload : run.workloads)
    if (workload.recipe.outline) return {workload.label, workload.recipe.outline(layout)};
  return {"stencil", stencil_recipe({}).outline(layout)};
}

}  // namespace

GraphInspection inspect_graph(const Case& run, int parts) {
  const Stopwatch building;
  auto [label, program] = outline_of(run, run.layout);
  GraphInspection inspection{label, std::move(program.graph), building.seconds(), 0, parts, {}};
  for (const auto& neighbours : program.neighbours)
    for (const Neighbour& neighbour : neighbours) inspection.halo_bytes += neighbour.bytes / 2;
  if (parts == 0) return inspection;

  const TaskGraph& graph = inspection.graph;
  AssignmentProblem problem{run.layout, program.neighbours,
                            partition_costs(graph, graph.costs(), run.layout.size()), parts};
  std::vector<double> task_costs = graph.costs();
  if (run.deal.cost == BoxCost::given) {
    // A box's tasks share its given cost as they share its modelled one.
    for (int task = 0; task < graph.size(); ++task) {
      const int box = graph.tasks[task].partition;
      task_costs[task] *=
          box == no_partition ? 0 : run.layout[box].cost.value_or(0) / problem.costs[box];
    }
    for (int box = 0; box < run.layout.size(); ++box)
      problem.costs[box] = run.layout[box].cost.value_or(0);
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

RankModel model_ranks(const Case& run, const std::vector<int>& counts, const ModelSpeeds& speeds) {
  const Layout& layout = run.layout.whole();
  const NeighbourGraph neighbours = outline_of(run, layout).second.neighbours;
  RankModel model{
      run.deal.mapping ? "mapping" : run.deal.partitioner, run.deal.each_level, speeds, {}};
  const std::vector<double> costs = box_costs(layout, run.deal.cost);
  for (const int ranks : counts)
    model.forecasts.push_back(
        forecast(layout, neighbours, costs, run.deal.to_ranks(layout, ranks), ranks, speeds));
  return model;
}

}  // namespace partita
