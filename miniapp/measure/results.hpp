// What a run found. Times are seconds for one step.
#pragma once

#include "miniapp/measure/timing.hpp"
#include "partita/benchmarking.hpp"

namespace partita {

// Of a strategy under a policy, within its kind of kernel.
inline std::string variant_name(const std::string& label, Policy policy, const std::string& sweep) {
  return label + "/" + name_of(policy) + (sweep.empty() ? "" : "/" + sweep);
}

// A lambda's name ends in "/lambda". A tuned kernel's has no suffix, as the JSON format promises.
inline std::string full_name(const std::string& name, KernelKind kernel) {
  return kernel == KernelKind::lambda ? name + "/lambda" : name;
}

inline std::string result_id(const std::string& workload, const std::string& name,
                             KernelKind kernel) {
  return workload + "/" + full_name(name, kernel);
}

// Whether a strategy's steps earn back its set-up.
enum class PayOff { yes, never, inconclusive };

inline const char* name_of(PayOff pay_off) {
  return std::array{"yes", "never", "inconclusive"}[static_cast<int>(pay_off)];
}

// A strategy under a policy, or a reference, which has neither.
struct Result {
  enum class Kind { strategy, box_loop, empty_launch, other_reference };

  Kind kind = Kind::strategy;
  std::string id;
  std::string strategy;
  std::string label;  // the strategy's, or the reference's name
  std::optional<Pattern> pattern;
  KernelKind kernel = KernelKind::tuned;
  Policy policy = Policy::range;
  std::string sweep;  // what tells its shape from the others of a sweep
  UsedShape shape;
  Description description;
  std::optional<Check> check;  // none for a yardstick that does not do the step
  double setup_seconds = 0;
  double yardstick_bytes = 0;
  double yardstick_flops = 0;

  int steps = 0;                // in each sample
  std::vector<double> samples;  // one for each round until it had lost; none if the result is wrong
  Sample typical{};             // the median of each of a sample's parts
  std::vector<std::pair<std::string, double>> phase_seconds;

  std::string baseline;                   // its id; empty if the case leaves `separate` out
  std::optional<Interval> speedup;        // over the baseline
  std::optional<Interval> over_box_loop;  // likewise, on a host
  PayOff pays_off = PayOff::inconclusive;
  std::optional<Interval> break_even;  // in steps, if it does

  bool is_strategy() const { return kind == Kind::strategy; }
  std::string name() const { return is_strategy() ? variant_name(label, policy, sweep) : label; }
  bool same_strategy_as(const Result& other) const {
    return label == other.label && kernel == other.kernel;
  }
  bool wrong() const { return check && !check->fault.empty(); }
  bool timed() const { return !samples.empty(); }
  Interval seconds() const { return median_interval(samples); }
  bool is_faster_than(const Result& other) const;  // in the rounds that both had
};

struct Skipped {
  std::string strategy;
  std::string label;
  KernelKind kernel;
  Policy policy;
  std::string sweep;
  std::string reason;
  bool failed = false;  // in the backend; otherwise it was known not to be possible

  std::string name() const { return variant_name(label, policy, sweep); }
};

// The ids of results.
struct Winner : CloseRivals {
  std::string best;  // empty if nothing was timed
};

struct Verdict {
  Winner overall;
  Winner lambda;
  Winner tuned;
  std::string text;    // one or two plain sentences
  std::string detail;  // the same in the names of results, with intervals and close rivals
};

struct Timeline {
  std::string id;
  std::vector<std::string> phases;
  std::vector<TraceSpan> spans;
  std::string row_name;  // what a span's row counts
};

// All the results for one workload on one layout.
struct Comparison {
  const WorkloadChoice* workload = nullptr;
  std::optional<int> level;  // if this is one level on its own
  std::optional<OwnPattern> own_pattern;
  Traits traits;
  Footprint footprint;
  double setup_seconds = 0;
  double least_seconds = 0;  // that a verdict takes, under the tightest budget

  std::vector<Result> results;
  std::vector<Result> references;
  std::vector<Skipped> skipped;
  std::vector<std::string> left_out;  // for the budget, besides the results that are skipped for it
  std::vector<Timeline> timelines;
  std::vector<Comparison> levels;

  double limit_bandwidth = 0;
  Verdict verdict;

  std::vector<const Result*> all() const;  // results and references
  const Result* find(const std::string& id) const;
  const Result* baseline(KernelKind kernel) const;  // its fastest `separate`, or null
  const Result* baseline() const;                   // the lambda's, or else the tuned kernel's
  const Result* empty_launch() const;               // or null
  bool any_wrong() const;
  bool any_failed() const;
};

using ResultFilter = std::function<bool(const Result&)>;

// The fastest timed result that passes the filter, or null.
const Result* fastest(const std::vector<const Result*>& results, const ResultFilter& wanted);
const Result* fastest(const std::vector<Result>& results, const ResultFilter& wanted);

}  // namespace partita
