// A phase whose kernel is an ordinary lambda over cells, with a task for each box.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/kernel_tasks.hpp"

namespace partita {

// The library's tasks for one kernel, behind an interface that hides the kernel's type.
class AnyTasks {
 public:
  virtual ~AnyTasks() = default;

  virtual void launch(const Space& space, int b) const = 0;
  virtual void launch_together(int first, int end) const = 0;  // on the main instance
  virtual void append(GraphNode& node, int b) const = 0;
  virtual int parts(int b) const = 0;
  virtual void run(int b, int first, int end) const = 0;
  virtual UsedShape shape() const { return {}; }
};

// What the tasks of a loop and of a reduction have in common.
template <class Tasks>
class TasksOfType : public AnyTasks {
 public:
  explicit TasksOfType(Tasks tasks) : tasks_(std::move(tasks)) {}

  void launch(const Space& space, int b) const override { tasks_.launch(space, b); }
  void append(GraphNode& node, int b) const override { node.ref = tasks_.then(node.ref, b); }
  int parts(int b) const override { return tasks_.parts(b); }
  void run([[maybe_unused]] int b, [[maybe_unused]] int first,
           [[maybe_unused]] int end) const override {
    if constexpr (!on_gpu) tasks_.run(b, first, end);
  }

 protected:
  Tasks tasks_;
};

template <class Kernel>
class LoopTasks : public TasksOfType<KernelTasks<Kernel>> {
 public:
  using TasksOfType<KernelTasks<Kernel>>::TasksOfType;

  void launch_together(int first, int end) const override {
    this->tasks_.launch(main_instance().space, first, end);
  }

  UsedShape shape() const override {
    const auto chosen = this->tasks_.shape();
    UsedShape used;
    used.team = chosen.team;
    used.chosen_tile = chosen.tile;
    return used;
  }
};

class LambdaPhase : public Phase {
 public:
  using MakeTasks = std::function<std::unique_ptr<AnyTasks>(const std::string& label, const Plan&)>;

  // A task's slot is its box's position in `boxes`.
  LambdaPhase(const std::string& name, std::vector<Box> boxes)
      : label_("partita::" + name), boxes_(std::move(boxes)) {}

  // For double buffering, call it twice: for even steps, and then for odd ones.
  template <class Kernel>
  void add_kernel(const Kernel& kernel) {
    add_tasks([kernel](const std::string& label, const Plan& plan) {
      return std::make_unique<LoopTasks<Kernel>>(KernelTasks<Kernel>(label, plan, kernel));
    });
  }
  void add_tasks(MakeTasks make) { by_parity_.push_back(std::move(make)); }

  KernelKind kernel() const override { return KernelKind::lambda; }
  void require_tasks(int count) const override;
  std::string obstacle(const LaunchChoice& choice) const override;
  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override;

 private:
  class LambdaLauncher;

  std::string label_;
  std::vector<Box> boxes_;
  std::vector<MakeTasks> by_parity_;
};

// Appends a phase with no kernel yet to the program, and returns it.
LambdaPhase& add_lambda_phase(Program& program, const std::string& name, std::vector<Box> boxes);

}  // namespace partita
