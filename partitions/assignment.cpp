#include "partitions/assignment.hpp"

#include <map>
#include <numeric>
#include <queue>

#include "partitions/metis.hpp"
#include "partitions/space_filling_curve.hpp"

namespace partita {
namespace {

double total(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Assignment round_robin(const AssignmentProblem& problem) {
  Assignment assignment(problem.costs.size());
  for (int p = 0; p < problem.layout.size(); ++p) assignment[p] = p % problem.parts;
  return assignment;
}

// The costliest partition first, each to the lightest part.
Assignment knapsack(const AssignmentProblem& problem) {
  std::vector<int> order(problem.costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return problem.costs[a] > problem.costs[b]; });

  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (int part = 0; part < problem.parts; ++part) lightest.emplace(0, part);
  Assignment assignment(order.size());
  for (const int p : order) {
    const auto [load, part] = lightest.top();
    lightest.pop();
    lightest.emplace(load + problem.costs[p], part);
    assignment[p] = part;
  }
  return assignment;
}

Assignment along_curve(const AssignmentProblem& problem) {
  return balanced_owners(problem.layout, problem.parts, problem.costs);
}

Assignment metis(const AssignmentProblem& problem) {
  // With no cut to choose, balance is all that is left, and METIS mishandles these cases.
  const auto& costs = problem.costs;
  const auto& neighbours = problem.neighbours;
  const bool has_cut =
      problem.parts > 1 &&
      std::any_of(neighbours.begin(), neighbours.end(),
                  [](const auto& some) { return !some.empty(); }) &&
      *std::max_element(costs.begin(), costs.end()) * problem.parts <= total(costs);
  return has_cut ? detail::cut_with_metis(problem) : knapsack(problem);
}

struct Partitioner {
  const char* name;
  Assignment (*assign)(const AssignmentProblem&);
};

constexpr std::array<Partitioner, 4> partitioners{
    {{"round-robin", round_robin}, {"knapsack", knapsack}, {"sfc", along_curve}, {"metis", metis}}};

}  // namespace

std::vector<std::string> partitioner_names() {
  std::vector<std::string> names;
  names.reserve(partitioners.size());
  for (const Partitioner& partitioner : partitioners) names.emplace_back(partitioner.name);
  return names;
}

std::string why_unavailable(const std::string& partitioner) {
  return partitioner == "metis" && !detail::has_metis()
             ? "this build has no METIS; install it and build again, or use sfc or knapsack"
             : "";
}

Assignment assign(const std::string& partitioner, const AssignmentProblem& problem) {
  if (const std::string reason = why_unavailable(partitioner); !reason.empty())
    throw std::invalid_argument(reason);
  if (problem.costs.empty()) return {};
  for (const Partitioner& known : partitioners)
    if (partitioner == known.name) return known.assign(problem);
  throw std::invalid_argument("no partitioner is called " + partitioner);
}

std::vector<double> box_costs(const Layout& layout, BoxCost cost) {
  // In updated cells, from a fit to the stencil's times on 40 shares of a real layout, on a host.
  constexpr double face_cell_cost = 1;
  constexpr double box_cost = 800;
  std::vector<double> costs;
  for (const Partition& partition : layout.partitions()) {
    const double cells = partition.box.volume();
    double faces = 0;
    for (int axis = 0; axis < layout.dimensions(); ++axis)
      faces += 2 * cells / static_cast<double>(partition.box.extent(axis));
    costs.push_back(cost == BoxCost::faces   ? cells + face_cell_cost * faces + box_cost
                    : cost == BoxCost::given ? partition.cost.value_or(cells)
                                             : cells);
  }
  const double sum = total(costs);
  if (sum == 0 && cost == BoxCost::given) return box_costs(layout, BoxCost::cells);
  if (cost != BoxCost::cells && sum > 0)
    for (double& value : costs) value = value * static_cast<double>(layout.cells()) / sum;
  return costs;
}

Assignment deal_to_ranks(const std::string& partitioner, const Layout& layout, int ranks,
                         BoxCost cost) {
  const NeighbourGraph neighbours =
      partitioner == "metis" ? neighbour_graph(plan_halos(layout, {}), 1) : NeighbourGraph();
  return assign(partitioner, {layout, neighbours, box_costs(layout, cost), ranks});
}

Assignment deal_each_level(const std::string& partitioner, const Layout& layout, int ranks,
                           BoxCost cost) {
  Assignment owners(layout.size());
  for (int level = 0; level < layout.level_count(); ++level) {
    const std::vector<int> partitions = layout.partitions_on(level);
    const Assignment dealt = deal_to_ranks(partitioner, layout.subset(partitions), ranks, cost);
    for (std::size_t n = 0; n < partitions.size(); ++n) owners[partitions[n]] = dealt[n];
  }
  return owners;
}

std::vector<double> level_imbalances(const Layout& layout, const std::vector<double>& costs,
                                     const Assignment& assignment, int parts) {
  std::vector<std::map<int, double>> loads(layout.level_count());
  for (int p = 0; p < layout.size(); ++p) loads[layout[p].level][assignment[p]] += costs[p];
  std::vector<double> imbalances;
  for (const auto& level : loads) {
    double sum = 0;
    double most = 0;
    for (const auto& [part, load] : level) {
      sum += load;
      most = std::max(most, load);
    }
    imbalances.push_back(sum > 0 ? most * parts / sum - 1 : 0);
  }
  return imbalances;
}

AssignmentQuality assess(const Assignment& assignment, const AssignmentProblem& problem) {
  AssignmentQuality quality;
  quality.loads.resize(problem.parts);
  for (int p = 0; p < problem.layout.size(); ++p) {
    quality.loads[assignment[p]] += problem.costs[p];
    for (const Neighbour& neighbour : problem.neighbours[p])
      if (neighbour.partition < p && assignment[neighbour.partition] != assignment[p])
        quality.cut_bytes += neighbour.bytes;
  }
  const double mean = total(quality.loads) / problem.parts;
  if (mean > 0)
    quality.imbalance = *std::max_element(quality.loads.begin(), quality.loads.end()) / mean - 1;
  return quality;
}

std::vector<double> partition_costs(const TaskGraph& graph, const std::vector<double>& task_costs,
                                    int partitions) {
  std::vector<double> costs(partitions);
  for (int task = 0; task < graph.size(); ++task)
    if (graph.tasks[task].partition != no_partition)
      costs[graph.tasks[task].partition] += task_costs[task];
  return costs;
}

}  // namespace partita
