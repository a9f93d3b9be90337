#include "partita/compare.hpp"

#include <optional>

#include "partita/compare/sampling.hpp"
#include "partita/compare/statistics.hpp"
#include "partita/compare/trial.hpp"
#include "partita/support/stopwatch.hpp"
#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

// One strategy, ready to be checked and sampled. Every rank counts by the slowest one's times.
class Sampler {
 public:
  Sampler(const Plan& plan, const ComparedWork& work, Trial& trial, CompareResult::Row& row)
      : work_(work), trial_(trial), row_(row), plan_(plan) {}

  void launch() { graph_ ? graph_->submit() : work_.launch(plan_); }

  void prepare() {
    trial_.together([&] {
      if (tables_of(plan_).strategy.pattern == Pattern::graph) record();
      if (work_.shape) describe(work_.shape(plan_));
    });
    row_.setup_seconds = trial_.largest(row_.setup_seconds);
  }

  void find_pace() {
    constexpr int most_resets = 16;  // which may take far longer than a launch
    SampleLength length;
    if (work_.reset) length.most_steps = most_resets;
    time(1);  // a first launch loads the kernel
    pace_ = detail::find_pace(length, [&](const Pace& pace) { return sample(pace); });
  }

  const CompareResult::Row& row() const { return row_; }
  const Pace& pace() const { return pace_; }
  void take_sample() { row_.samples.push_back(sample(pace_)); }

 private:
  double sample(const Pace& pace) {
    if (pace.warm_step) time(1);
    return time(pace.steps);
  }

  // The first submit builds the graph.
  void record() {
    trial_.restore();
    const Stopwatch setup;
    work_.record(graph_.emplace(plan_.space()), plan_);
    if (has_native_graphs) graph_->submit();
    row_.setup_seconds += setup.seconds();
    row_.used = has_native_graphs ? "recorded once in a partita::Graph"
                                  : "no graphs on this backend: one launch after another";
  }

  void describe(const std::string& shape) {
    const auto add = [&](const std::string& fact) {
      row_.used += (row_.used.empty() ? "" : ", ") + fact;
    };
    if (const auto& streams = tables_of(plan_).streams)
      add("instances=" + std::to_string(streams->size()));
    if (!shape.empty()) add(shape);
  }

  // Seconds for one launch. The clock starts and stops at a fence.
  double time(int launches) {
    const int in_a_row = work_.reset ? 1 : launches;
    double seconds = 0;
    trial_.together([&] {
      for (int done = 0; done < launches; done += in_a_row) {
        if (work_.reset) work_.reset();
        fence_all();
        const Stopwatch stopwatch;
        for (int n = 0; n < in_a_row; ++n) launch();
        fence_all();
        seconds += stopwatch.seconds();
      }
    });
    return std::max(trial_.largest(seconds), 1e-9) / launches;
  }

  const ComparedWork& work_;
  Trial& trial_;
  CompareResult::Row& row_;
  Plan plan_;
  std::optional<Graph> graph_;
  Pace pace_;
};

// Streams and graphs make the launches of `separate`, so one policy shows what they add.
std::vector<PatternAndPolicy> compared_strategies(bool has_temporaries) {
  std::vector<PatternAndPolicy> strategies{{Pattern::fused, Policy::range}};
  if (has_temporaries) strategies.push_back({Pattern::unchained, Policy::range});
  if (!on_gpu) strategies.push_back({Pattern::box_loop, Policy::range});
  for (const Policy policy : {Policy::range, Policy::mdrange, Policy::team})
    strategies.push_back({Pattern::separate, policy});
  for (const Pattern pattern : {Pattern::instances, Pattern::graph})
    strategies.push_back({pattern, Policy::range});
  for (const Pattern pattern : {Pattern::padded, Pattern::team_per_box, Pattern::team_per_row})
    for (const Policy policy : policies_of(pattern)) strategies.push_back({pattern, policy});
  return strategies;
}

std::string reason_to_skip(PatternAndPolicy strategy, const Plan& plan, const ComparedWork& work) {
  const Pattern pattern = strategy.pattern;
  if (pattern == Pattern::padded) return too_much_padding(loop_boxes(plan), strategy.policy);
  if (pattern == Pattern::graph && !work.record) return "only a single kernel can be recorded here";
  if (pattern == Pattern::instances && !on_gpu)
    return "on a host each thread is an instance, which is box-loop";
  return "";
}

// A flat range for each box is Kokkos' own loop, with nothing of ours in it.
const std::string oracle_strategy = "separate/range";

// Null if the strategy is skipped, on any rank. The row then says why.
std::unique_ptr<Sampler> checked_sampler(PatternAndPolicy strategy, const Plan& given,
                                         const ComparedWork& work, Trial& trial,
                                         CompareResult::Row& row) {
  const bool may_overflow = is_usual_single_launch(strategy.pattern);
  std::unique_ptr<Sampler> sampler;
  trial.together([&] {
    row.skipped = reason_to_skip(strategy, given, work);
    if (!row.skipped.empty()) return;
    try {
      const Stopwatch setup;
      sampler = std::make_unique<Sampler>(given.with_strategy(row.strategy), work, trial, row);
      row.setup_seconds = setup.seconds();
    } catch (const std::length_error& overflow) {
      if (!may_overflow) throw;
      row.skipped = overflow.what();
    }
  });
  row.skipped = trial.first_text(row.skipped);
  if (!row.skipped.empty()) return nullptr;

  try {
    sampler->prepare();
    if (const std::string view = trial.difference_after([&] { sampler->launch(); }); !view.empty())
      row.skipped = "it leaves other values than " + oracle_strategy + " in " + view;
    else
      sampler->find_pace();
  } catch (const std::length_error& overflow) {  // of a plan that a step derives
    if (!may_overflow || trial.has_other_ranks()) throw;
    row.skipped = overflow.what();
  }
  return row.skipped.empty() ? std::move(sampler) : nullptr;
}

using Samplers = std::vector<std::shared_ptr<Sampler>>;

void take_sample(const std::shared_ptr<Sampler>& sampler) { sampler->take_sample(); }

double round_seconds(const Samplers& samplers) {
  double seconds = 0;
  for (const auto& sampler : samplers) seconds += sampler->pace().sample_length();
  return seconds;
}

// Samples the two that the verdict compares, until it can tell them apart or call them tied.
void settle(const CompareResult& result, const Samplers& samplers, Rounds& rounds) {
  const auto [rival, baseline] = compared_rows(result);
  Samplers both;
  for (const auto& sampler : samplers)
    if (&sampler->row() == rival || &sampler->row() == baseline) both.push_back(sampler);
  if (both.size() != 2) return;
  double seconds = 0;
  rounds.settle(
      [&] {
        return inconclusive(both[0]->row().samples, both[1]->row().samples) ? both : Samplers();
      },
      [&](const Samplers& open) {
        seconds += round_seconds(open);
        return seconds < most_seconds_to_settle && rounds.done() < most_rounds;
      },
      take_sample);
}

CompareResult sampled(const Plan& plan, const ComparedWork& work, Trial& trial) {
  std::optional<Plan> oracle;
  trial.take_as_oracle([&] {
    if (!oracle) oracle = plan.with_strategy(oracle_strategy);
    work.launch(*oracle);
  });

  const std::vector<PatternAndPolicy> strategies =
      compared_strategies(trial.largest(trial.saw_temporaries() ? 1 : 0) > 0);
  CompareResult result;
  result.rows.reserve(strategies.size());  // samplers refer to them
  Samplers samplers;
  for (const PatternAndPolicy& strategy : strategies) {
    CompareResult::Row& row = result.rows.emplace_back();
    row.strategy = strategy.name();
    if (auto sampler = checked_sampler(strategy, plan, work, trial, row))
      samplers.push_back(std::move(sampler));
  }
  result.checked = trial.account(oracle_strategy);

  Rounds rounds;
  while (rounds.done() < automatic_rounds(round_seconds(samplers)))
    rounds.take(samplers, take_sample);
  settle(result, samplers, rounds);
  return result;
}

}  // namespace

std::string shape_text(const ChosenShape& shape) {
  if (shape.team > 0) return "team=" + std::to_string(shape.team);
  return shape.tile.empty() ? "" : "tile=" + tile_text(shape.tile);
}

CompareResult compare_strategies(const std::string& label, const Plan& plan,
                                 const ComparedWork& work) {
  Trial trial(work.reset, work.ranks);
  CompareResult result;
  try {
    result = sampled(plan, work, trial);
  } catch (...) {
    trial.restore();
    throw;
  }
  trial.restore();
  result.label = label;
  judge(result);
  return result;
}

}  // namespace partita::detail
