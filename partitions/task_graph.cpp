#include "partitions/task_graph.hpp"

#include <algorithm>
#include <tuple>

namespace partita {
namespace {

struct Use {
  int task;
  int step;
};

// The last write of a datum, and the reads since.
struct History {
  Use write{-1, 0};
  std::vector<Use> reads;
};

// Keeps one edge from each task; lag 0 implies lag 1, as tasks follow their own earlier runs.
void remove_implied(std::vector<Edge>& edges) {
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return std::tie(a.from, a.lag) < std::tie(b.from, b.lag);
  });
  edges.erase(std::unique(edges.begin(), edges.end(),
                          [](const Edge& a, const Edge& b) { return a.from == b.from; }),
              edges.end());
  edges.shrink_to_fit();
}

}  // namespace

std::int64_t TaskGraph::edge_count() const {
  std::size_t count = 0;
  for (const auto& edges : edges_into) count += edges.size();
  return static_cast<std::int64_t>(count);
}

std::vector<double> TaskGraph::costs() const {
  std::vector<double> result;
  result.reserve(tasks.size());
  for (const Task& task : tasks) result.push_back(task.cost);
  return result;
}

double TaskGraph::total_cost() const {
  double total = 0;
  for (const Task& task : tasks) total += task.cost;
  return total;
}

std::vector<std::vector<int>> TaskGraph::successors() const {
  std::vector<std::vector<int>> result(tasks.size());
  for (int task = 0; task < size(); ++task)
    for (const Edge& edge : edges_into[task])
      if (edge.lag == 0) result[edge.from].push_back(task);
  return result;
}

double TaskGraph::critical_path(const std::vector<double>& costs) const {
  std::vector<double> finish(tasks.size());
  double longest = 0;
  for (int task = 0; task < size(); ++task) {
    for (const Edge& edge : edges_into[task])
      if (edge.lag == 0) finish[task] = std::max(finish[task], finish[edge.from]);
    finish[task] += costs[task];
    longest = std::max(longest, finish[task]);
  }
  return longest;
}

std::vector<std::pair<int, int>> TaskGraph::phase_ranges() const {
  std::vector<std::pair<int, int>> ranges;
  for (int task = 0; task < size(); ++task) {
    if (task == 0 || tasks[task].phase != tasks[task - 1].phase) ranges.emplace_back(task, task);
    ranges.back().second += 1;
  }
  return ranges;
}

TaskGraph TaskGraph::subgraph(const std::function<bool(const Task&)>& keep) const {
  TaskGraph result{phases, {}, {}, parities};
  std::vector<int> renumbered(tasks.size(), -1);
  for (int task = 0; task < size(); ++task) {
    if (!keep(tasks[task])) continue;
    renumbered[task] = result.size();
    result.tasks.push_back(tasks[task]);
  }
  for (int task = 0; task < size(); ++task) {
    if (renumbered[task] < 0) continue;
    auto& edges = result.edges_into.emplace_back();
    for (const Edge& edge : edges_into[task])
      if (renumbered[edge.from] >= 0) edges.push_back({renumbered[edge.from], edge.lag});
  }
  return result;
}

void TaskGraphBuilder::begin_phase(std::string name) {
  graph_.phases.push_back(std::move(name));
  slots_ = 0;
}

void TaskGraphBuilder::add_task(int partition, double cost, std::vector<Datum> reads,
                                std::vector<Datum> writes) {
  graph_.tasks.push_back({static_cast<int>(graph_.phases.size()) - 1, slots_++, partition, cost});
  accesses_.push_back({std::move(reads), std::move(writes)});
}

void TaskGraphBuilder::add_host_task(std::vector<Datum> reads, std::vector<Datum> writes) {
  add_task(no_partition, 1, std::move(reads), std::move(writes));
  graph_.tasks.back().on_host = true;
}

int TaskGraphBuilder::field_in_step(int field, int step) const {
  for (const auto& [one, other] : swapped_)
    if (step % 2 == 1 && (field == one || field == other)) return one + other - field;
  return field;
}

// Plays three steps and records whom the tasks of the last one wait for.
TaskGraph TaskGraphBuilder::build() && {
  constexpr int last_step = 2;
  std::vector<std::vector<History>> histories;
  const auto history = [&](const Datum& datum, int step) -> History& {
    const std::size_t field = field_in_step(datum.field, step);
    const std::size_t entry = datum.partition - no_partition;
    if (field >= histories.size()) histories.resize(field + 1);
    if (entry >= histories[field].size()) histories[field].resize(entry + 1);
    return histories[field][entry];
  };

  graph_.edges_into.resize(graph_.tasks.size());
  for (int step = 0; step <= last_step; ++step) {
    for (int task = 0; task < graph_.size(); ++task) {
      // A hazard two steps back is covered by waiting for that task's later run.
      const auto wait_for = [&](const Use& use) {
        if (step == last_step && use.task >= 0 && use.task != task)
          graph_.edges_into[task].push_back({use.task, std::min(step - use.step, 1)});
      };
      for (const Datum& datum : accesses_[task].reads) {
        History& past = history(datum, step);
        wait_for(past.write);
        past.reads.push_back({task, step});
      }
      for (const Datum& datum : accesses_[task].writes) {
        History& past = history(datum, step);
        if (past.reads.empty()) wait_for(past.write);  // otherwise the readers did
        for (const Use& read : past.reads) wait_for(read);
        past.write = {task, step};
        past.reads.clear();
      }
    }
  }
  for (auto& edges : graph_.edges_into) remove_implied(edges);
  graph_.parities = swapped_.empty() ? 1 : 2;
  return std::move(graph_);
}

}  // namespace partita
