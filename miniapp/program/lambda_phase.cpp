#include "miniapp/program/lambda_phase.hpp"

namespace partita {
namespace {

Plan plan_for(const std::vector<Box>& boxes, const LaunchChoice& choice) {
  const Policy policy = choice.pattern == Pattern::fused ? Policy::range : choice.policy;
  return {main_instance().space, boxes, PatternAndPolicy{choice.pattern, policy}.name()};
}

}  // namespace

class LambdaPhase::LambdaLauncher : public Launcher {
 public:
  LambdaLauncher(const LambdaPhase& phase, const LaunchChoice& choice)
      : phase_(phase), choice_(choice), alone_(tasks_for({Pattern::separate, choice.policy})) {}

  void build_table() override { together_ = tasks_for(choice_); }

  void launch_task(const Instance& instance, int slot, int parity) const override {
    of(alone_, parity).launch(instance.space, slot);
  }

  void launch_fused(const Instance& /*instance*/, int first_slot, int last_slot,
                    int parity) const override {
    of(together_, parity).launch_together(first_slot, last_slot);
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    of(alone_, parity).append(node, slot);
  }

  int chunk_count(int slot) const override { return together_[0]->parts(slot); }

  void run_chunks(int slot, int first, int last, int parity) const override {
    of(together_, parity).run(slot, first, last);
  }

  UsedShape shape(bool fused) const override { return (fused ? together_ : alone_)[0]->shape(); }

 private:
  using ByParity = std::vector<std::unique_ptr<AnyTasks>>;

  static const AnyTasks& of(const ByParity& tasks, int parity) {
    return *tasks[parity % tasks.size()];
  }

  ByParity tasks_for(const LaunchChoice& choice) const {
    const Plan plan = plan_for(phase_.boxes_, choice);
    ByParity tasks;
    for (const MakeTasks& make : phase_.by_parity_) tasks.push_back(make(phase_.label_, plan));
    return tasks;
  }

  const LambdaPhase& phase_;
  LaunchChoice choice_;
  ByParity alone_;  // which launch one box at a time
  ByParity together_;
};

void LambdaPhase::require_tasks(int count) const {
  if (by_parity_.empty() || count != static_cast<int>(boxes_.size()))
    throw std::logic_error(label_ + " needs a kernel, and a box for each task of the graph");
}

std::string LambdaPhase::obstacle(const LaunchChoice& choice) const {
  try {
    if (choice.pattern == Pattern::padded)
      if (std::string reason = too_much_padding(boxes_, choice.policy); !reason.empty())
        return reason;
    if (is_usual_single_launch(choice.pattern)) plan_for(boxes_, choice);
    return "";
  } catch (const std::length_error& overflow) {
    return overflow.what();
  }
}

std::unique_ptr<Launcher> LambdaPhase::prepare(const LaunchChoice& choice) const {
  return std::make_unique<LambdaLauncher>(*this, choice);
}

LambdaPhase& add_lambda_phase(Program& program, const std::string& name, std::vector<Box> boxes) {
  const auto phase = std::make_shared<LambdaPhase>(name, std::move(boxes));
  program.phases.push_back(phase);
  return *phase;
}

}  // namespace partita
