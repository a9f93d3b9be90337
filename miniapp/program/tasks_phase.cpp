#include "miniapp/program/tasks_phase.hpp"

#include "miniapp/program/builder.hpp"

namespace partita {

class TasksPhase::TasksLauncher : public Launcher {
 public:
  TasksLauncher(const TasksPhase& phase, const LaunchChoice& choice)
      : phase_(phase), choice_(choice) {
    if (phase.has_tasks_without_tables()) alone_ = phase.make_({Pattern::separate, choice.policy});
  }

  void build_table() override {
    together_.clear();  // a chain's may hold much memory
    together_ = phase_.make_(choice_);
  }
  bool has_task_of_many_pieces() const override { return alone_.empty(); }

  void launch_task(const Instance& instance, int slot, int parity) const override {
    of(one_by_one(), parity).launch(instance.space, phase_.numbers_[slot]);
  }

  void launch_fused(const Instance& instance, int first_slot, int last_slot,
                    int parity) const override {
    of(together_, parity)
        .launch(instance.space, phase_.numbers_[first_slot], phase_.numbers_[last_slot - 1] + 1);
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    node.ref = of(one_by_one(), parity).then(node.ref, phase_.numbers_[slot]);
  }

  int chunk_count(int slot) const override { return together_[0]->parts(phase_.numbers_[slot]); }

  void run_chunks(int slot, int first, int last, int parity) const override {
    of(together_, parity).run(phase_.numbers_[slot], first, last);
  }

  UsedShape shape(bool fused) const override {
    const TasksByParity& tasks = fused ? together_ : one_by_one();
    return phase_.used_shape(tasks.empty() ? Tasks::Shape{} : tasks[0]->shape(), choice_);
  }

 private:
  static const Tasks& of(const TasksByParity& tasks, int parity) {
    return *tasks[parity % tasks.size()];
  }

  const TasksByParity& one_by_one() const { return alone_.empty() ? together_ : alone_; }

  const TasksPhase& phase_;
  LaunchChoice choice_;
  TasksByParity alone_;
  TasksByParity together_;
};

void TasksPhase::require_tasks(int count) const {
  if (count != static_cast<int>(numbers_.size()))
    throw std::logic_error("a phase has " + std::to_string(numbers_.size()) +
                           " tasks, but the graph gives it " + std::to_string(count));
}

std::unique_ptr<Launcher> TasksPhase::prepare(const LaunchChoice& choice) const {
  return std::make_unique<TasksLauncher>(*this, choice);
}

UsedShape TasksPhase::used_shape(const Tasks::Shape& chosen, const LaunchChoice& /*choice*/) const {
  UsedShape used;
  used.team = chosen.team;
  used.chosen_tile = chosen.tile;
  return used;
}

namespace {

class SingleTaskPhase : public TasksPhase {
 public:
  SingleTaskPhase(const TasksByParity& task, std::function<void()> reset)
      : TasksPhase(KernelKind::tuned, {0}, [task](const LaunchChoice&) { return task; }),
        reset_(std::move(reset)) {}

  void reset() override {
    if (reset_) reset_();
  }

 private:
  std::function<void()> reset_;
};

class LambdaPhase : public TasksPhase {
 public:
  LambdaPhase(std::vector<Box> boxes, std::function<TasksByParity(const Plan&)> make)
      : TasksPhase(KernelKind::lambda, all_boxes(static_cast<int>(boxes.size())),
                   [this, make = std::move(make)](const LaunchChoice& choice) {
                     return make(plan_for(choice));
                   }),
        boxes_(std::move(boxes)) {}

  std::string obstacle(const LaunchChoice& choice) const override {
    try {
      if (choice.pattern == Pattern::padded)
        if (std::string reason = too_much_padding(boxes_, choice.policy); !reason.empty())
          return reason;
      if (is_usual_single_launch(choice.pattern)) plan_for(choice);
      return "";
    } catch (const std::length_error& overflow) {
      return overflow.what();
    }
  }

 private:
  bool has_tasks_without_tables() const override { return true; }

  Plan plan_for(const LaunchChoice& choice) const {
    const Policy policy = choice.pattern == Pattern::fused ? Policy::range : choice.policy;
    return {main_instance().space, boxes_, PatternAndPolicy{choice.pattern, policy}.name()};
  }

  std::vector<Box> boxes_;
};

// A shape's `cells` are the planes that a thread marches through.
class ChainPhase : public TasksPhase {
 public:
  ChainPhase(KernelKind kernel, const Plan& cells, int dimensions,
             std::function<TasksByParity(const Plan&, const TileShape&)> make)
      : TasksPhase(kernel, all_boxes(static_cast<int>(cells.boxes().size())),
                   [this, cells, make = std::move(make)](const LaunchChoice& choice) {
                     TileShape shape;
                     shape.tile[march_axis()] = choice.shape.cells;
                     return make(cells.with_strategy("fused"), shape);  // which has no tables yet
                   }),
        dimensions_(dimensions) {}

 private:
  int march_axis() const { return dimensions_ == 3 ? 2 : 1; }

  UsedShape used_shape(const Tasks::Shape& chosen, const LaunchChoice& choice) const override {
    UsedShape used;
    used.cells = choice.shape.cells;
    if (chosen.tile.empty()) return used;
    if (used.cells == 0) used.cells = chosen.tile[march_axis()];
    used.chosen_tile.assign(chosen.tile.begin(), chosen.tile.begin() + dimensions_);
    return used;
  }

  int dimensions_;
};

}  // namespace

std::shared_ptr<Phase> single_task_phase(std::shared_ptr<const Tasks> task,
                                         std::function<void()> reset) {
  return std::make_shared<SingleTaskPhase>(TasksByParity{std::move(task)}, std::move(reset));
}

std::shared_ptr<Phase> phase_on_plans(std::vector<Box> boxes,
                                      std::function<TasksByParity(const Plan&)> make) {
  return std::make_shared<LambdaPhase>(std::move(boxes), std::move(make));
}

std::shared_ptr<Phase> phase_on_tiles(
    KernelKind kernel, const Plan& cells, int dimensions,
    std::function<TasksByParity(const Plan&, const TileShape&)> make) {
  return std::make_shared<ChainPhase>(kernel, cells, dimensions, std::move(make));
}

}  // namespace partita
