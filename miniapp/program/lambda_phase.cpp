#include "miniapp/program/lambda_phase.hpp"

#include <optional>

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
      : phase_(phase), choice_(choice), boxes_(int_boxes(phase.boxes_)) {}

  void build_table() override { plan_ = plan_for(phase_.boxes_, choice_); }

  void launch_task(const Instance& instance, int slot, int parity) const override {
    kernel(parity).launch_box({phase_.label_}, instance.space, choice_.policy, slot, boxes_[slot]);
  }

  void launch_fused(const Instance& instance, int first_slot, int last_slot,
                    int parity) const override {
    if (last_slot - first_slot == static_cast<int>(boxes_.size()))
      kernel(parity).launch(phase_.label_, *plan_);
    else
      kernel(parity).launch_boxes({phase_.label_}, instance.space, tables_of(*plan_), first_slot,
                                  last_slot);
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    kernel(parity).append_box({phase_.label_, node}, choice_.policy, slot, boxes_[slot]);
  }

  int chunk_count(int slot) const override { return static_cast<int>(chunks_of(slot).count); }

  void run_chunks(int slot, int first, int last, int parity) const override {
    const ChunkRange own = chunks_of(slot);
    for (int chunk = first; chunk < last; ++chunk)
      kernel(parity).run_chunk(tables_of(*plan_).tilings.data(), own.chunks[chunk]);
  }

  UsedShape shape(bool fused) const override {
    const ChosenShape chosen =
        fused ? kernel(0).shape(*plan_) : kernel(0).shape(choice_.policy, boxes_);
    UsedShape used;
    used.team = chosen.team;
    used.chosen_tile = chosen.tile;
    return used;
  }

 private:
  const AnyKernel& kernel(int parity) const {
    return *phase_.kernels_[parity % phase_.kernels_.size()];
  }

  ChunkRange chunks_of(int slot) const {
    return tables_of(*plan_).chunks.of_pieces(slot, slot + 1);
  }

  const LambdaPhase& phase_;
  LaunchChoice choice_;
  std::vector<IntBox> boxes_;
  std::optional<Plan> plan_;
};

void LambdaPhase::require_tasks(int count) const {
  if (kernels_.empty() || count != static_cast<int>(boxes_.size()))
    throw std::logic_error(label_ + " needs a kernel, and a box for each task of the graph");
}

std::string LambdaPhase::obstacle(const LaunchChoice& choice) const {
  try {
    if (choice.pattern == Pattern::padded)
      if (std::string reason = too_much_padding(int_boxes(boxes_), choice.policy); !reason.empty())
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
