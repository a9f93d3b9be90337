// The seam between workloads and strategies. A workload describes a step as a Program; a strategy
// launches its tasks through Launchers, and knows nothing of what they compute.
#pragma once

#include <functional>
#include <memory>

#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/kernel_graph.hpp"
#include "miniapp/launch/shape.hpp"
#include "partitions/neighbour_graph.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

using PhaseLaunch = std::function<void(const Instance&, int parity)>;

// Launches the tasks of one phase under one policy. `slot` is a task's position in the phase, and
// `parity` is the step number modulo 2, which says which of two buffers is read.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // The table lists the phase's work in chunks of equal size. A launch needs it unless it runs one
  // task of one piece, whose body travels with the launch.
  virtual void build_table() = 0;
  virtual bool has_task_of_many_pieces() const = 0;

  virtual void launch_task(const Instance& instance, int slot, int parity) const = 0;
  virtual void launch_fused(const Instance& instance, int first_slot, int last_slot,
                            int parity) const = 0;
  virtual void append_task(GraphNode& node, int slot, int parity) const = 0;

  // After build_table(): one launch of all its chunks, in SpatialOrder. Empty unless they are
  // boxes.
  virtual PhaseLaunch fuse_in_space() const { return {}; }

  // On a host: runs chunks [first, last) of a task on the calling thread.
  virtual int chunk_count(int slot) const = 0;
  virtual void run_chunks(int slot, int first, int last, int parity) const = 0;

  virtual Facts shape(bool fused) const = 0;
};

class Phase {
 public:
  virtual ~Phase() = default;

  // Throws Unsupported if the policy or the shape cannot run this phase.
  virtual std::unique_ptr<Launcher> prepare(Policy policy, const LaunchShape& shape) const = 0;
};

// One step of a workload. `phases` has an entry for each of the graph's phases.
struct Program {
  TaskGraph graph;
  NeighbourGraph neighbours;
  std::vector<std::unique_ptr<Phase>> phases;
};

}  // namespace partita
