// A reduction over cells as two phases: a task for each box, and one that joins their results.
#pragma once

#include "miniapp/program/lambda_phase.hpp"
#include "partita/reduction_tasks.hpp"

namespace partita {

template <template <class, class> class Operation>
using DeviceReducer = Operation<double, Space::memory_space>;

template <class Kernel, class Reducer>
class ReducingTasks : public TasksOfType<ReductionTasks<Kernel, Reducer>> {
 public:
  using TasksOfType<ReductionTasks<Kernel, Reducer>>::TasksOfType;

  void launch_together(int first, int end) const override { this->tasks_.launch(first, end); }
};

template <class Reducer>
class JoinPhase : public Phase {
 public:
  explicit JoinPhase(const PartialResults<Reducer>& partials) : partials_(partials) {}

  void reset() override { partials_.clear(); }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<Joiner>(partials_);
  }

 private:
  class Joiner : public OneTaskLauncher {
   public:
    explicit Joiner(const PartialResults<Reducer>& partials) : partials_(partials) {}

    void launch_task(const Instance& instance, int /*slot*/, int /*parity*/) const override {
      partials_.launch(instance.space);
    }
    void append_task(GraphNode& node, int /*slot*/, int /*parity*/) const override {
      node.ref = partials_.then(node.ref);
    }
    void run_chunks(int /*slot*/, int /*first*/, int /*last*/, int /*parity*/) const override {
      if constexpr (!on_gpu) partials_.run();
    }

   private:
    const PartialResults<Reducer>& partials_;
  };

  PartialResults<Reducer> partials_;
};

// Appends both phases to the program.
template <class Kernel, class Reducer>
void add_reduction_phases(Program& program, const std::string& name, const std::vector<Box>& boxes,
                          const Kernel& kernel, const Reducer& reducer) {
  const PartialResults<Reducer> partials("partita::" + name, reducer,
                                         static_cast<int>(boxes.size()));
  add_lambda_phase(program, name, boxes)
      .add_tasks([kernel, partials](const std::string& label, const Plan& plan) {
        return std::make_unique<ReducingTasks<Kernel, Reducer>>(
            ReductionTasks<Kernel, Reducer>(label, plan, kernel, partials));
      });
  program.phases.push_back(std::make_shared<JoinPhase<Reducer>>(partials));
}

}  // namespace partita
