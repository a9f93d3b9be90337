// The tasks of one step and the true dependencies between them, within a step and across steps.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace partita {

// The partition of a task that serves all partitions, such as making the sieving primes.
constexpr int no_partition = -1;

struct Task {
  int phase = 0;
  int slot = 0;  // its position within the phase
  int partition = no_partition;
  double cost = 0;       // relative to the workload's other tasks
  bool on_host = false;  // a call that the host makes, such as sending messages, and not a kernel
};

// A task must wait for task `from` of `lag` steps earlier, which is 0 or 1.
struct Edge {
  int from;
  int lag;

  bool operator==(const Edge& other) const { return from == other.from && lag == other.lag; }
};

// Tasks are in program order: phase after phase, every edge of lag 0 pointing forward. Each task
// also follows its own run in the step before; that edge is left implicit.
struct TaskGraph {
  std::vector<std::string> phases;
  std::vector<Task> tasks;
  std::vector<std::vector<Edge>> edges_into;
  int parities = 1;  // 2 if odd and even steps work on different buffers

  int size() const { return static_cast<int>(tasks.size()); }
  std::int64_t edge_count() const;
  std::vector<double> costs() const;
  double total_cost() const;

  // For each task, the tasks of the same step that wait for it.
  std::vector<std::vector<int>> successors() const;

  // The costliest chain of tasks within one step.
  double critical_path(const std::vector<double>& costs) const;

  // Runs of tasks [first, last) of one phase each.
  std::vector<std::pair<int, int>> phase_ranges() const;

  TaskGraph subgraph(const std::function<bool(const Task&)>& keep) const;
};

using Assignment = std::vector<int>;  // each partition's instance, branch or rank

// One partition's share of a field: the unit that tasks read and write.
struct Datum {
  int field;
  int partition = no_partition;
};

// Derives the edges from what each task reads and writes, write-after-read included.
class TaskGraphBuilder {
 public:
  // The two fields trade places after every step.
  void double_buffer(int field, int other) { swapped_.emplace_back(field, other); }

  void begin_phase(std::string name);
  void add_task(int partition, double cost, std::vector<Datum> reads, std::vector<Datum> writes);
  void add_host_task(std::vector<Datum> reads, std::vector<Datum> writes);

  TaskGraph build() &&;

 private:
  struct Accesses {
    std::vector<Datum> reads;
    std::vector<Datum> writes;
  };

  int field_in_step(int field, int step) const;

  TaskGraph graph_;
  std::vector<Accesses> accesses_;
  std::vector<std::pair<int, int>> swapped_;
  int slots_ = 0;
};

}  // namespace partita
