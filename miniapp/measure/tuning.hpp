// Searches for each workload's best strategy, policy and launch shape within a time budget.
#pragma once

#include "miniapp/measure/budget.hpp"
#include "miniapp/measure/results.hpp"

namespace partita {

struct Tuned {
  const WorkloadChoice* workload = nullptr;
  int tried = 0;
  bool out_of_time = false;           // before every candidate was tried
  std::vector<Result> wrong;          // candidates that failed their check
  std::vector<std::string> failures;  // in the backend

  // Without a strategy if nothing could run; `reason` then says why.
  const StrategyChoice* strategy = nullptr;
  std::string reason;
  Policy policy = Policy::range;
  LaunchShape shape;

  // From fresh samples. The default is the fastest with the shapes that Partita chooses itself.
  Result winner;
  Result by_default;
  bool kept_default = false;
};

struct Tuning {
  const Case& the_case;
  std::vector<Tuned> workloads;
  int interrupted_by = 0;
};

void tune(Tuning& tuning, double budget_seconds, const Progress& progress);

}  // namespace partita
