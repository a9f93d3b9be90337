#include "partitions/schedule.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace partita {
namespace {

// Numbers the runs of tasks across two steps: this step's from 0, the last step's below 0.
using Position = int;
constexpr Position nowhere = std::numeric_limits<int>::min();

// For each queue, its latest task in the step before.
std::vector<Position> ends_of_last_step(const Schedule& schedule) {
  const auto tasks = static_cast<int>(schedule.queue_of.size());
  std::vector<Position> ends(schedule.queues, nowhere);
  for (int task = 0; task < tasks; ++task) ends[schedule.queue_of[task]] = task - tasks;
  return ends;
}

int part_of(const Task& task, const Assignment& assignment) {
  if (task.partition == no_partition) return 0;
  if (static_cast<std::size_t>(task.partition) >= assignment.size() ||
      assignment[task.partition] < 0)
    throw std::invalid_argument("partita: the assignment has no place for partition " +
                                std::to_string(task.partition));
  return assignment[task.partition];
}

}  // namespace

std::int64_t Schedule::wait_count() const {
  std::size_t count = 0;
  for (const auto& edges : waits) count += edges.size();
  return static_cast<std::int64_t>(count);
}

std::vector<std::vector<Edge>> Schedule::as_edges() const {
  std::vector<std::vector<Edge>> edges = waits;
  std::vector<Position> latest(queues, nowhere);
  for (int task = 0; task < static_cast<int>(edges.size()); ++task) {
    const Position before = std::exchange(latest[queue_of[task]], task);
    if (before != nowhere) edges[task].push_back({before, 0});
  }
  return edges;
}

double Schedule::makespan(const std::vector<double>& costs) const {
  std::vector<double> finish(queue_of.size());
  std::vector<double> clocks(queues);
  for (std::size_t task = 0; task < queue_of.size(); ++task) {
    double& clock = clocks[queue_of[task]];
    for (const Edge& wait : waits[task])
      if (wait.lag == 0) clock = std::max(clock, finish[wait.from]);
    clock += costs[task];
    finish[task] = clock;
  }
  return *std::max_element(clocks.begin(), clocks.end());
}

Schedule make_schedule(const TaskGraph& graph, const Assignment& assignment, int queues,
                       Join join) {
  const int tasks = graph.size();
  Schedule schedule{queues, {}, std::vector<std::vector<Edge>>(tasks), std::vector<bool>(tasks)};
  for (const Task& task : graph.tasks)
    schedule.queue_of.push_back(part_of(task, assignment) % queues);

  std::vector<Position> latest = ends_of_last_step(schedule);
  std::vector<Position> barrier = join == Join::edges ? std::vector(queues, nowhere) : latest;
  // passed[a][b] is how far queue b is known to have come when queue a starts its next task.
  std::vector passed(queues, std::vector(queues, nowhere));

  for (const auto& [first, last] : graph.phase_ranges()) {
    if (join == Join::phase) barrier = latest;
    for (int task = first; task < last; ++task) {
      const int queue = schedule.queue_of[task];
      std::vector<Position> needed = barrier;
      for (const Edge& edge : graph.edges_into[task]) {
        Position& need = needed[schedule.queue_of[edge.from]];
        need = std::max(need, edge.from - edge.lag * tasks);
      }
      for (int other = 0; other < queues; ++other) {
        if (other == queue || needed[other] <= passed[queue][other]) continue;
        passed[queue][other] = needed[other];
        const int lag = needed[other] < 0 ? 1 : 0;
        const int from = needed[other] + lag * tasks;
        schedule.waits[task].push_back({from, lag});
        schedule.awaited[from] = true;
      }
      latest[queue] = task;
    }
  }
  return schedule;
}

}  // namespace partita
