// What a run found. Times are seconds for one step.
#pragma once

#include "miniapp/measure/statistics.hpp"
#include "miniapp/measure/timing.hpp"

namespace partita {

inline std::string variant_name(const std::string& label, const std::string& policy,
                                const std::string& sweep) {
  return label + "/" + policy + (sweep.empty() ? "" : "/" + sweep);
}

// A strategy under a policy, or a reference, which has neither.
struct Result {
  std::string id;
  std::string strategy;
  std::string label;  // the strategy's, or the reference's name
  std::string policy;
  std::string sweep;  // what tells its shape from the others of a sweep
  Facts shape;
  Description description;
  std::optional<Check> check;  // none for a yardstick that does not do the step
  double setup_seconds = 0;
  double yardstick_bytes = 0;

  int steps = 0;                // in each sample
  std::vector<double> samples;  // one for each round; none if the result is wrong
  Sample typical{};             // the median of each of a sample's parts
  std::vector<std::pair<std::string, double>> phase_seconds;

  std::optional<Interval> speedup;         // over the baseline
  std::optional<Interval> over_box_loop;   // likewise, on a host
  std::optional<double> break_even_steps;  // none if it never pays off

  std::string name() const { return variant_name(label, policy, sweep); }
  bool wrong() const { return check && !check->fault.empty(); }
  bool timed() const { return !samples.empty(); }
  Interval seconds() const { return median_interval(samples); }
};

struct Skipped {
  std::string strategy;
  std::string label;
  std::string policy;
  std::string sweep;
  std::string reason;

  std::string name() const { return variant_name(label, policy, sweep); }
};

struct Verdict {
  std::string best;  // empty if nothing was timed
  std::vector<std::string> tied;
  std::string text;
};

struct Timeline {
  std::string id;
  std::vector<std::string> phases;
  std::vector<TraceSpan> spans;
};

constexpr const char* empty_launch_name = "empty-launch";
constexpr const char* box_loop_name = "box-loop";

// All the results for one workload on one layout.
struct Comparison {
  const WorkloadChoice* workload = nullptr;
  std::optional<int> level;  // if this is one level on its own
  Traits traits;
  Footprint footprint;
  double setup_seconds = 0;

  std::vector<Result> results;
  std::vector<Result> references;
  std::vector<Skipped> skipped;
  std::vector<Timeline> timelines;
  std::vector<Comparison> levels;

  std::string baseline;  // empty if the case leaves `separate` out
  double limit_bandwidth = 0;
  Verdict verdict;

  const Result* find(const std::string& id) const;
  const Result* reference(const std::string& name) const {
    return find(workload->label + "/" + name);
  }
  bool any_wrong() const;
};

// The fastest timed result that passes the filter, or null.
const Result* fastest(const std::vector<Result>& results,
                      const std::function<bool(const Result&)>& wanted);

}  // namespace partita
