#include "partita/compare.hpp"

#include <cmath>
#include <optional>
#include <random>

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

  void count_launches() {
    time(1);  // a first launch loads the kernel
    // One launch is mostly its fences if it is short, so a second, longer try corrects the first.
    for (int attempt = 0; attempt < 2 && seconds_ < sample_seconds; ++attempt) {
      seconds_ = time(launches_);
      launches_ = static_cast<int>(std::clamp(std::ceil(sample_seconds / seconds_), 1.0,
                                              work_.reset ? most_resets : most_launches));
    }
  }

  const CompareResult::Row& row() const { return row_; }
  double seconds_of_sample() const { return seconds_ * launches_; }

  void take_sample() {
    if (launches_ > 1) time(1);  // so that it does not find another strategy's tables in cache
    row_.samples.push_back(time(launches_));
  }

 private:
  static constexpr double most_launches = 4096;
  static constexpr double most_resets = 16;  // which may take far longer than a launch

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
  int launches_ = 1;  // in a sample
  double seconds_ = 0;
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
  if (pattern == Pattern::padded) return too_much_padding(tables_of(plan).boxes, strategy.policy);
  if (pattern == Pattern::graph && !work.record) return "only a single kernel can be recorded here";
  if (pattern == Pattern::instances && !on_gpu)
    return "on a host each thread is an instance, which is box-loop";
  return "";
}

// A flat range for each box is Kokkos' own loop, with nothing of ours in it.
const std::string reference_strategy = "separate/range";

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
      row.skipped = "it leaves other values than " + reference_strategy + " in " + view;
    else
      sampler->count_launches();
  } catch (const std::length_error& overflow) {  // of a plan that a step derives
    if (!may_overflow || trial.has_other_ranks()) throw;
    row.skipped = overflow.what();
  }
  return row.skipped.empty() ? std::move(sampler) : nullptr;
}

using Samplers = std::vector<std::unique_ptr<Sampler>>;

// A new order in each round, so that neither drift nor a predecessor favours anyone.
void take_round(Samplers& samplers, std::mt19937& random) {
  std::shuffle(samplers.begin(), samplers.end(), random);
  for (const auto& sampler : samplers) sampler->take_sample();
}

// Samples the two that the verdict compares, until it can tell them apart or call them tied.
void settle(const CompareResult& result, Samplers samplers, std::mt19937& random) {
  const auto [rival, baseline] = compared_rows(result);
  if (rival == nullptr || baseline == nullptr) return;
  const auto is_other = [one = rival, other = baseline](const auto& sampler) {
    return &sampler->row() != one && &sampler->row() != other;
  };
  samplers.erase(std::remove_if(samplers.begin(), samplers.end(), is_other), samplers.end());
  for (double seconds = 0;
       seconds < most_seconds_to_settle && rival->samples.size() < most_rounds &&
       inconclusive(rival->samples, baseline->samples);
       seconds += samplers[0]->seconds_of_sample() + samplers[1]->seconds_of_sample())
    take_round(samplers, random);
}

CompareResult sampled(const Plan& plan, const ComparedWork& work, Trial& trial) {
  std::optional<Plan> reference;
  trial.take_as_reference([&] {
    if (!reference) reference = plan.with_strategy(reference_strategy);
    work.launch(*reference);
  });

  const std::vector<PatternAndPolicy> strategies =
      compared_strategies(trial.largest(trial.saw_temporaries() ? 1 : 0) > 0);
  CompareResult result;
  result.rows.reserve(strategies.size());  // samplers refer to them
  Samplers samplers;
  double round_seconds = 0;
  for (const PatternAndPolicy& strategy : strategies) {
    CompareResult::Row& row = result.rows.emplace_back();
    row.strategy = strategy.name();
    if (auto sampler = checked_sampler(strategy, plan, work, trial, row)) {
      round_seconds += sampler->seconds_of_sample();
      samplers.push_back(std::move(sampler));
    }
  }
  result.checked = trial.account(reference_strategy);

  std::mt19937 random(1);
  for (int round = automatic_rounds(round_seconds); round > 0; --round)
    take_round(samplers, random);
  settle(result, std::move(samplers), random);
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
