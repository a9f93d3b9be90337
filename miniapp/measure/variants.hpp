// Builds the strategies and references that a comparison times, each at its best.
#pragma once

#include <map>

#include "miniapp/measure/results.hpp"
#include "miniapp/measure/timing.hpp"

namespace partita {

// What a variant is built from.
struct VariantChoice {
  const StrategyChoice* strategy = nullptr;  // null for a reference that is a single call
  KernelKind kernel = KernelKind::tuned;
  Policy policy = Policy::range;
  LaunchShape shape = {};
  std::size_t position = 0;  // in the case's order
};

// The policies under which a strategy runs this kernel. A lambda's pattern may have its own.
std::vector<Policy> policies_for(const Case& the_case, const WorkloadChoice& workload,
                                 const StrategyChoice& strategy, KernelKind kernel);

// All that a case compares for a workload, the most telling first, so that a budget cuts off the
// least: one of each strategy before a second of any, and the likely winner before the others.
std::vector<VariantChoice> line_up(const Case& the_case, const WorkloadChoice& workload,
                                   const std::vector<KernelKind>& kernels);

// Members are in the order in which they depend on each other.
struct Variant {
  Result result;
  VariantChoice choice;
  StrategyFactory create;  // the candidate that was chosen
  std::shared_ptr<Launchers> launchers;
  std::unique_ptr<Job> job;
  std::unique_ptr<Strategy> strategy;
  StrategyPace pace;
  std::vector<Sample> samples;
  bool retired = false;  // from the rounds, with the samples that it has

  bool is_sampled() const { return strategy && !result.wrong() && !retired; }

  // Fills in the result's times from the first `rounds` samples: only whole rounds can be paired.
  void conclude(int rounds);

  int period() const {
    return choice.strategy != nullptr ? std::max(1, choice.strategy->rebuild) : 1;
  }
};

class VariantBuilder {
 public:
  VariantBuilder(const Case& the_case, const WorkloadChoice& workload_choice, const Layout& layout,
                 Workload& workload)
      : case_(the_case),
        workload_choice_(workload_choice),
        layout_(layout),
        workload_(workload),
        timer_(workload, the_case.measure) {}

  Timer& timer() { return timer_; }

  // These two throw Unsupported, on all ranks alike. The first does so for what is quick to tell.
  void require_possible(const VariantChoice& choice) const;

  // Steps slower than `brief_above` get few pilot samples.
  Variant build(const VariantChoice& choice, double brief_above = never_brief);

  Variant build(Reference reference, Result::Kind kind) const;

  // The variant's time for each kind of phase, run on its own.
  std::vector<std::pair<std::string, double>> time_phases(const Variant& variant);

 private:
  std::shared_ptr<Launchers> launchers_for(const VariantChoice& choice);
  CostModel cost_model(const VariantChoice& choice, Launchers& launchers);
  void choose_candidate(Variant& variant, double brief_above);

  const Case& case_;
  const WorkloadChoice& workload_choice_;
  const Layout& layout_;
  Workload& workload_;
  Timer timer_;
  std::map<std::tuple<KernelKind, Pattern, Policy, Facts>, std::weak_ptr<Launchers>> launchers_;
  std::map<std::pair<KernelKind, Policy>, double> fused_seconds_;
  std::optional<double> launch_seconds_;
};

}  // namespace partita
