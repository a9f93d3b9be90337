// Two ways to run a graph of tasks: on several instances, or as Kokkos graphs. Files that include
// this header need not go through a GPU's compiler. <partita/partita.hpp> leaves it out. See
// docs/tasks.md.
#pragma once

#include "partita/backend/instance.hpp"
#include "partita/backend/kernel_graph.hpp"
#include "partitions/schedule.hpp"

namespace partita {

// An Instance holds an execution space instance as `space`, and can be made from one. A GraphNode
// holds a node of a Kokkos graph as `ref`. <partita/partita.hpp> defines both.
using detail::Event, detail::fence, detail::fence_all, detail::GraphNode, detail::Instance;
using detail::new_instance;

// For a task that the host runs: backend/instance.hpp.
using detail::copy_bytes, detail::finish_queued_work, detail::pinned_bytes;

// Launches each task on its partition's instance, with events where an edge joins two instances.
// Those are streams on a GPU, and groups of threads under OpenMP.
class InstanceScheduler {
 public:
  // Whether one host thread launches on all instances, or each has its own. A host's launches
  // block, so there each always has its own.
  enum class Feed { one, threads };
  using Launch = std::function<void(const Instance& instance, int task, int step)>;

  // How many instances this backend gives a scheduler that wants so many.
  static int available(int wanted);

  // Throws std::invalid_argument unless there is an instance, and every partition is assigned.
  InstanceScheduler(const Instance& exec, const TaskGraph& graph, const Assignment& assignment,
                    int instances, Join join = Join::edges, Feed feed = Feed::one);
  ~InstanceScheduler();

  // Launches steps [first, end) after the earlier work on `exec`, whose later work follows them.
  // It throws what `launch` throws. A host task must fence its instance before it reads.
  void run(int first, int end, const Launch& launch);

  // run() starts and stops the threads that it needs, unless these calls stand around it. Under
  // OpenMP they take the place of Kokkos' own threads, so launch nothing else between the two.
  void start_threads();
  void stop_threads();

  const Schedule& schedule() const;
  int threads_of(int instance) const;  // on a host

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Records the tasks as Kokkos graphs, once for each of the graph's parities.
class GraphScheduler {
 public:
  // Replaces `node` by the task's last node, which must follow it.
  using Append = std::function<void(GraphNode& node, int task, int parity)>;
  using CallOnHost = std::function<void(int task)>;

  // Whether the backend has graphs of its own. If not, Kokkos launches one node after another.
  static bool is_native();

  // CUDA is slow with thousands of parallel branches, so `branches` may assign each partition to
  // one of a few, whose tasks follow each other. If it is empty, only the graph's own edges are
  // used. `most_nodes` limits the tasks of one Kokkos graph, and 0 leaves that to the library.
  GraphScheduler(const Instance& exec, const TaskGraph& graph, const Assignment& branches,
                 const Append& append, int most_nodes = 0);

  // Submits one step to `exec`, and does not wait. A host task is called between two graphs, and
  // must fence `exec` before it reads what the first one writes.
  void submit(int step, const CallOnHost& call = {}) const;

  int submits() const;  // in a step
  int join_nodes() const;

 private:
  // Consecutive tasks. A host task stands alone, and has no graph.
  struct Stretch {
    int first;
    std::vector<std::unique_ptr<detail::KernelGraph>> by_parity;
  };

  std::vector<Stretch> stretches_;
};

}  // namespace partita
