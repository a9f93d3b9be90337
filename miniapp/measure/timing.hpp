// Takes samples of a strategy. The clock starts and stops at a fence.
#pragma once

#include "miniapp/input/case.hpp"

namespace partita {

// The same on every rank, so that all of them decide alike. The first two are the slowest rank's.
struct Sample {
  double seconds;              // for one step
  double submit_seconds;       // until the host had handed the step over
  double message_seconds = 0;  // posting and waiting, averaged over the ranks
  double imbalance = 0;        // the rest of the step: the slowest rank's over the mean, less 1
};

// How a strategy is sampled.
struct Pace {
  int steps = 1;
  bool warm_step = false;  // an untimed one first, when steps are so short that caches matter
  double seconds = 0;      // a first estimate for one step
};

class Timer {
 public:
  Timer(Workload& workload, const MeasureOptions& options)
      : workload_(workload), options_(options) {}

  Check check(Strategy& strategy) const;
  Sample sample(Strategy& strategy, const Pace& pace) const;

  // Finds how many steps, in multiples of `period`, make a sample long enough to time well.
  Pace find_pace(Strategy& strategy, int period = 1) const;

  // The median of a few samples.
  double estimate(Strategy& strategy, const Pace& pace) const;

  std::vector<TraceSpan> trace(Strategy& strategy, Launchers& launchers,
                               std::size_t most_spans) const;

 private:
  Workload& workload_;
  MeasureOptions options_;
};

}  // namespace partita
