// Idle host threads take whichever task is ready, with no barrier between phases. A task is split
// into its chunks, so that one large box cannot hold up the rest.
#include "miniapp/backend/host_loops.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/strategies/recipes.hpp"
#include "miniapp/strategies/stealing_pool.hpp"
#include "partitions/box.hpp"

namespace partita {
namespace {

// A task's chunks in slices. Each holds at least a set share of the step, so that a halo of many
// tiny pieces is not many tiny slices.
class Slices {
 public:
  explicit Slices(const Job& job) : job_(job) {
    if (build().gpu)
      throw Unsupported(
          "a GPU schedules blocks itself, and its blocks cannot safely wait for each other");
    if (job.launchers.policy() != Policy::range)
      throw Unsupported("the pool gives each chunk to one thread, which is what range does");
    const double least_cost = job.graph.total_cost() / (256.0 * host_threads());
    for (const Task& task : job.graph.tasks) {
      const double chunks = job.launchers.chunk_count(task);
      counts_.push_back(static_cast<int>(std::min(chunks, 1 + task.cost / least_cost)));
    }
  }

  const std::vector<int>& counts() const { return counts_; }

  void run(int worker, int task, int slice, int step) const {
    const Task& which = job_.graph.tasks[task];
    const std::int64_t chunks = job_.launchers.chunk_count(which);
    const auto boundary = [&](int n) { return static_cast<int>(chunks * n / counts_[task]); };
    job_.launchers.run_chunks(worker, which, boundary(slice), boundary(slice + 1), step);
  }

  Description describe(TasksOptions::Pool pool) const {
    std::int64_t slices = 0;
    for (const int count : counts_) slices += count;
    return {1, {{"pool", std::string(pool_names[static_cast<int>(pool)])}, {"slices", slices}}};
  }

 private:
  const Job& job_;
  std::vector<int> counts_;
};

class StealingTasks : public Strategy {
 public:
  explicit StealingTasks(const Job& job)
      : slices_(job), pool_(job.graph.successors(), slices_.counts(), job.graph.costs()) {}

  void run(int first, int last) override {
    for (int step = first; step < last; ++step)
      pool_.run([this, step](int worker, int task, int slice) {
        slices_.run(worker, task, slice, step);
      });
  }

  Description describe() const override { return slices_.describe(TasksOptions::Pool::stealing); }

 private:
  Slices slices_;
  StealingPool pool_;
};

// Kokkos::WorkGraphPolicy: one queue for all threads, first in, first out.
class WorkGraphTasks : public Strategy {
 public:
  explicit WorkGraphTasks(const Job& job) : slices_(job), graph_(make_nodes(job.graph)) {}

  void run(int first, int last) override {
    static const std::string label = "partita::work graph";
    for (int step = first; step < last; ++step) {
      graph_.run(label, [this, step](int node) {
        if (nodes_[node].slice != no_work)
          slices_.run(host_thread_number(), nodes_[node].task, nodes_[node].slice, step);
      });
    }
  }

  Description describe() const override { return slices_.describe(TasksOptions::Pool::workgraph); }

 private:
  static constexpr int no_work = -1;

  struct Work {
    int task;
    int slice;
  };

  // A split task's slices lie between two empty nodes, or edges between tasks would multiply.
  std::vector<std::vector<int>> make_nodes(const TaskGraph& graph) {
    std::vector<std::vector<int>> successors;
    std::vector<int> exits;
    for (int task = 0; task < graph.size(); ++task) {
      const auto add = [&](int slice, std::vector<int> next) {
        nodes_.push_back({task, slice});
        successors.push_back(std::move(next));
      };
      const int count = slices_.counts()[task];
      const auto entry = static_cast<int>(nodes_.size());
      add(count == 1 ? 0 : no_work, {});
      for (int slice = 0; slice < count && count > 1; ++slice) {
        successors[entry].push_back(entry + 1 + slice);
        add(slice, {entry + 1 + count});
      }
      if (count > 1) add(no_work, {});
      exits.push_back(static_cast<int>(nodes_.size()) - 1);
      for (const Edge& edge : graph.edges_into[task])
        if (edge.lag == 0) successors[exits[edge.from]].push_back(entry);
    }
    return successors;
  }

  Slices slices_;
  std::vector<Work> nodes_;
  HostWorkGraph graph_;
};

}  // namespace

StrategyRecipe tasks_recipe(const TasksOptions& options) {
  StrategyRecipe recipe{Tables::all, {}};
  recipe.traces_threads = true;
  for (const TasksOptions::Pool pool : options.pools)
    recipe.candidates.push_back(pool == TasksOptions::Pool::stealing ? factory<StealingTasks>()
                                                                     : factory<WorkGraphTasks>());
  return recipe;
}

}  // namespace partita
