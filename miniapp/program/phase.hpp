// The seam between workloads and strategies. A workload describes a step as a Program; a strategy
// orders its tasks and hands them to Launchers, which launch them through the library.
#pragma once

#include <functional>
#include <memory>

#include "miniapp/backend/machine.hpp"
#include "miniapp/program/shape.hpp"
#include "partitions/neighbour_graph.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

enum class KernelKind {
  lambda,  // over cells and Views, through the library's public calls
  tuned,   // a chain of those lambdas, or by hand through its chunk-level entry
};

inline const char* name_of(KernelKind kernel) {
  return kernel == KernelKind::lambda ? "lambda" : "tuned";
}

struct LaunchChoice {
  Pattern pattern = Pattern::fused;  // of a lambda's launch for a whole phase
  Policy policy = Policy::range;
  LaunchShape shape = {};
};

using PhaseLaunch = std::function<void(const Instance&, int parity)>;

// Launches the tasks of one phase under one policy. `slot` is a task's position in the phase, and
// `parity` is the step number modulo 2, which says which of two buffers is read.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // A launch needs the table unless it runs one task of one piece, which travels with the launch.
  virtual void build_table() = 0;
  virtual bool has_task_of_many_pieces() const { return false; }

  virtual void launch_task(const Instance& instance, int slot, int parity) const = 0;
  virtual void launch_fused(const Instance& instance, int first_slot, int last_slot,
                            int parity) const = 0;
  virtual void append_task(GraphNode& node, int slot, int parity) const = 0;

  // After build_table(): one launch of all its chunks, in SpatialOrder. Empty unless they are
  // a tuned kernel's boxes.
  virtual PhaseLaunch fuse_in_space() const { return {}; }

  // On a host: runs chunks [first, last) of a task on the calling thread. Only under range,
  // since a team's chunks may need more scratch than one thread has.
  virtual int chunk_count(int slot) const = 0;
  virtual void run_chunks(int slot, int first, int last, int parity) const = 0;

  // If `fused`, a lambda's is known only after build_table().
  virtual UsedShape shape(bool /*fused*/) const { return {}; }
};

class Phase {
 public:
  virtual ~Phase() = default;

  virtual KernelKind kernel() const { return KernelKind::tuned; }

  // Throws std::logic_error unless it has the tasks that the program's graph gives it.
  virtual void require_tasks(int /*count*/) const {}

  // Why this rank's boxes rule out the choice; empty if they do not.
  virtual std::string obstacle(const LaunchChoice& /*choice*/) const { return ""; }

  // Forgets what a step that failed halfway may have left in it.
  virtual void reset() {}

  // Throws Unsupported if the policy or the shape cannot run this phase.
  virtual std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const = 0;
};

// One step of a workload. `phases` has an entry for each of the graph's phases.
struct Program {
  TaskGraph graph;
  NeighbourGraph neighbours;
  std::vector<std::shared_ptr<Phase>> phases;

  // A lambda program may have tuned phases too, such as a halo exchange.
  KernelKind kernel = KernelKind::tuned;

  void reset() const {
    for (const auto& phase : phases) phase->reset();
  }
};

}  // namespace partita
