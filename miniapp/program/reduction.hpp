// A reduction over cells as two phases: a task for each box, and one that joins their results.
#pragma once

#include "miniapp/program/lambda_phase.hpp"
#include "partita/reduction_tasks.hpp"

namespace partita {

template <template <class, class> class Operation>
using DeviceReducer = Operation<double, Space::memory_space>;

template <class Tasks>
class ReducingTasks : public TasksOfType<Tasks> {
 public:
  using TasksOfType<Tasks>::TasksOfType;

  void launch_together(int first, int end) const override {
    this->tasks_.launch_together(first, end);
  }
};

template <class Tasks>
class JoinPhase : public Phase {
 public:
  explicit JoinPhase(const Tasks& tasks) : tasks_(tasks) {}

  void reset() override { tasks_.clear(); }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<Joiner>(tasks_);
  }

 private:
  class Joiner : public OneTaskLauncher {
   public:
    explicit Joiner(const Tasks& tasks) : tasks_(tasks) {}

    void launch_task(const Instance& instance, int /*slot*/, int /*parity*/) const override {
      tasks_.launch_join(instance.space);
    }
    void append_task(GraphNode& node, int /*slot*/, int /*parity*/) const override {
      node.ref = tasks_.then_join(node.ref);
    }
    void run_chunks(int /*slot*/, int /*first*/, int /*last*/, int /*parity*/) const override {
      if constexpr (!on_gpu) tasks_.run_join();
    }

   private:
    const Tasks& tasks_;
  };

  Tasks tasks_;
};

// Appends both phases to the program.
template <class Kernel, class Reducer>
void add_reduction_phases(Program& program, const std::string& name, const std::vector<Box>& boxes,
                          const Kernel& kernel, const Reducer& reducer) {
  using Tasks = ReductionTasks<Kernel, Reducer>;
  const Tasks tasks("partita::" + name, Plan(main_instance().space, boxes, "separate"), kernel,
                    reducer);
  add_lambda_phase(program, name, boxes)
      .add_tasks([tasks](const std::string& /*label*/, const Plan& plan) {
        return std::make_unique<ReducingTasks<Tasks>>(tasks.with_plan(plan));
      });
  program.phases.push_back(std::make_shared<JoinPhase<Tasks>>(tasks));
}

}  // namespace partita
