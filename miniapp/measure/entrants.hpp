// Builds the strategies and references that a comparison times, each at its best.
#pragma once

#include <map>

#include "miniapp/measure/results.hpp"
#include "miniapp/measure/timing.hpp"

namespace partita {

// Members are in the order in which they depend on each other.
struct Entrant {
  Result result;
  const StrategyChoice* choice = nullptr;  // null for a single launch
  Policy policy = Policy::range;
  LaunchShape shape;
  StrategyFactory create;  // the candidate that was chosen
  std::shared_ptr<Launchers> launchers;
  std::unique_ptr<Job> job;
  std::unique_ptr<Strategy> strategy;
  Pace pace;
  std::vector<Sample> samples;

  // Fills in the result's times from the first `rounds` samples: only whole rounds can be paired.
  void conclude(int rounds);

  int period() const { return choice != nullptr ? std::max(1, choice->rebuild) : 1; }
};

class EntrantBuilder {
 public:
  EntrantBuilder(const Case& run, const WorkloadChoice& choice, const Layout& layout,
                 Workload& workload)
      : case_(run),
        choice_(choice),
        layout_(layout),
        workload_(workload),
        timer_(workload, run.measure) {}

  // Throws Unsupported.
  Entrant build(const StrategyChoice& strategy, Policy policy, const LaunchShape& shape);

  Entrant build(Reference reference) const;

  // The entrant's time for each kind of phase, run on its own.
  std::vector<std::pair<std::string, double>> time_phases(const Entrant& entrant) const;

 private:
  std::shared_ptr<Launchers> launchers_for(Policy policy, LaunchShape shape, bool shared);
  CostModel cost_model(Costs costs, Launchers& launchers);
  void choose_candidate(Entrant& entrant) const;

  const Case& case_;
  const WorkloadChoice& choice_;
  const Layout& layout_;
  Workload& workload_;
  Timer timer_;
  std::map<std::pair<Policy, Facts>, std::weak_ptr<Launchers>> launchers_;
  std::map<Policy, double> fused_seconds_;
  std::optional<double> launch_seconds_;
};

}  // namespace partita
