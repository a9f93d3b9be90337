// Turns a task graph and an assignment into in-order queues and the waits between them.
#pragma once

#include "partitions/task_graph.hpp"

namespace partita {

enum class Join {
  phase,  // every queue waits for all others after each phase
  step,   // where an edge needs it, and all at the end of each step
  edges,  // only where an edge needs it, so that steps overlap
};

// A queue runs its tasks in program order. All vectors have an entry for each task.
struct Schedule {
  int queues = 0;
  std::vector<int> queue_of;
  std::vector<std::vector<Edge>> waits;  // on other queues; none that an earlier wait implies
  std::vector<bool> awaited;

  std::int64_t wait_count() const;

  // For each task, its waits and the task before it in its queue.
  std::vector<std::vector<Edge>> as_edges() const;

  // When a step ends, if each task takes its cost and each queue runs on its own.
  double makespan(const std::vector<double>& costs) const;
};

// A task runs on its partition's queue, counted round the queues; shared tasks run on queue 0.
// Throws std::invalid_argument if the assignment leaves out a partition.
Schedule make_schedule(const TaskGraph& graph, const Assignment& assignment, int queues, Join join);

}  // namespace partita
