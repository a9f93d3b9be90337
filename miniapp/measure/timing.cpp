#include "miniapp/measure/timing.hpp"

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/measure/interruption.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

// The length of a sample in a run that stops early. Its two fences still take under 1% of it.
constexpr double short_sample_seconds = 2e-3;

// Answers add up, and the first fault is everyone's.
Check over_all_ranks(Check check) {
  if (ranks::count() == 1) return check;
  if (auto* count = std::get_if<std::uint64_t>(&check.answer)) *count = ranks::sum(*count);
  if (auto* sum = std::get_if<double>(&check.answer)) *sum = ranks::sum(*sum);
  const double error = ranks::largest(check.largest_error.value_or(0));
  if (check.largest_error) check.largest_error = error;

  std::array<char, 256> fault{};
  check.fault.copy(fault.data(), fault.size() - 1);
  const auto faults = ranks::gather(fault);
  for (int rank = ranks::count() - 1; rank >= 0; --rank)
    if (faults[rank][0] != 0)
      check.fault = "on rank " + std::to_string(rank) + ", " + faults[rank].data();
  return check;
}

Sample over_all_ranks(const Sample& own) {
  Sample all{};
  double most_work = 0;
  double mean_work = 0;
  for (const Sample& one : ranks::gather(own)) {
    all.seconds = std::max(all.seconds, one.seconds);
    all.submit_seconds = std::max(all.submit_seconds, one.submit_seconds);
    all.message_seconds += one.message_seconds / ranks::count();
    most_work = std::max(most_work, one.seconds - one.message_seconds);
    mean_work += (one.seconds - one.message_seconds) / ranks::count();
  }
  all.imbalance = most_work / mean_work - 1;
  return all;
}

class Running {
 public:
  Running(Strategy& strategy, int steps) : strategy_(strategy) {
    stop_if_interrupted();
    fence_all();
    strategy.begin(steps);
  }
  ~Running() { strategy_.end(); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  void untimed(int steps) const {
    strategy_.run(0, steps);
    fence_all();
  }

 private:
  Strategy& strategy_;
};

Sample timed_steps(Strategy& strategy, int steps, SampleClock clock) {
  const ProfilingRegion region("timed");
  const double earlier_messages = ranks::seconds_in_messages();
  const double start = clock();
  strategy.run(0, steps);
  const double submitted = clock() - start;
  fence_all();
  return {(clock() - start) / steps, submitted / steps,
          (ranks::seconds_in_messages() - earlier_messages) / steps};
}

}  // namespace

Check Timer::check(Strategy& strategy) {
  const ProfilingRegion region("check");
  const int steps = workload_.traits().checked_steps;
  workload_.poison();
  steps_since_reseeding_ = steps;
  Running(strategy, steps).untimed(steps);
  return over_all_ranks(workload_.check());
}

void Timer::reseed_for(int steps) {
  if (steps_since_reseeding_ + steps > workload_.traits().steps_between_reseeding) {
    workload_.reseed();
    steps_since_reseeding_ = 0;
  }
  steps_since_reseeding_ += steps;
}

Sample Timer::sample(Strategy& strategy, const Pace& pace) {
  const int steps = pace.steps + (pace.warm_step ? 1 : 0);
  if (strategy.touches_data()) reseed_for(steps);
  const Running running(strategy, steps);
  if (pace.warm_step) running.untimed(1);

  ranks::barrier();
  return over_all_ranks(timed_steps(strategy, pace.steps, options_.clock));
}

StrategyPace Timer::find_pace(Strategy& strategy, int period, double brief_above) {
  const Pace found =
      partita::find_pace({options_.stops_early() ? short_sample_seconds : sample_seconds,
                          workload_.traits().most_steps, period, options_.steps},
                         [&](const Pace& pace) { return sample(strategy, pace).seconds; });
  return {found, found.seconds > brief_above};
}

double Timer::estimate(Strategy& strategy, const StrategyPace& pace) {
  constexpr double enough_seconds = 0.25;
  if (pace.seconds > enough_seconds || pace.brief) return pace.seconds;
  std::vector<double> samples;
  if (options_.stops_early()) samples.push_back(pace.seconds);
  for (double spent = 0; samples.size() < 3 && spent < enough_seconds;
       spent += samples.back() * pace.steps)
    samples.push_back(sample(strategy, pace).seconds);
  return median_interval(samples).median;
}

std::vector<TraceSpan> Timer::trace(Strategy& strategy, Launchers& launchers,
                                    std::size_t most_spans) {
  reseed_for(2);
  const Running running(strategy, 2);
  running.untimed(1);
  Trace trace(most_spans);
  launchers.trace_into(&trace);
  running.untimed(1);
  launchers.trace_into(nullptr);
  return trace.spans();
}

}  // namespace partita
