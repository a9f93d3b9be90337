// Takes samples of a strategy. The clock starts and stops at a fence.
#pragma once

#include <limits>

#include "miniapp/input/case.hpp"

namespace partita {

// The same on every rank, so that all of them decide alike. The first two are the slowest rank's.
struct Sample {
  double seconds;              // for one step
  double submit_seconds;       // until the host had handed the step over
  double message_seconds = 0;  // posting and waiting, averaged over the ranks
  double imbalance = 0;        // of the time outside messages: the largest over the mean, less 1
};

constexpr double never_brief = std::numeric_limits<double>::infinity();

struct StrategyPace : Pace {
  bool brief = false;  // with no further pilot samples, since it is too slow to win
};

class Timer {
 public:
  Timer(Workload& workload, const MeasureOptions& options)
      : workload_(workload), options_(options) {}

  Check check(Strategy& strategy);
  Sample sample(Strategy& strategy, const Pace& pace);

  // Finds how many steps, in multiples of `period`, make a sample long enough to time well.
  StrategyPace find_pace(Strategy& strategy, int period = 1, double brief_above = never_brief);

  // The median of a few samples.
  double estimate(Strategy& strategy, const StrategyPace& pace);

  std::vector<TraceSpan> trace(Strategy& strategy, Launchers& launchers, std::size_t most_spans);

  // Has the next sample start from fresh data.
  void spoil() { steps_since_reseeding_ = std::numeric_limits<int>::max(); }

 private:
  void reseed_for(int steps);

  Workload& workload_;
  MeasureOptions options_;
  std::int64_t steps_since_reseeding_ = 0;
};

}  // namespace partita
