#include "partita/compare.hpp"

#include <cmath>
#include <optional>
#include <random>

#include "partita/detail/statistics.hpp"
#include "partita/detail/stopwatch.hpp"
#include "partita/detail/text.hpp"

namespace partita::detail {
namespace {

// One strategy, ready to be sampled.
class Sampler {
 public:
  // Throws std::length_error.
  Sampler(const Plan& given, PatternAndPolicy strategy, const ComparedWork& work,
          CompareResult::Row& row)
      : work_(work), row_(row) {
    const Stopwatch setup;
    plan_ = given.with_strategy(row.strategy);
    row.setup_seconds = setup.seconds();
    if (strategy.pattern == Pattern::graph) record();
    if (work.shape) describe(work.shape(*plan_));

    time(1);  // a first launch loads the kernel
    // One launch is mostly its fences if it is short, so a second, longer try corrects the first.
    for (int attempt = 0; attempt < 2 && seconds_ < sample_seconds; ++attempt) {
      seconds_ = time(launches_);
      launches_ = static_cast<int>(std::clamp(std::ceil(sample_seconds / seconds_), 1.0,
                                              work.reset ? most_resets : most_launches));
    }
  }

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
    if (work_.reset) work_.reset();
    fence_all();
    const Stopwatch setup;
    work_.record(graph_.emplace(plan_->space()), *plan_);
    if (has_native_graphs) graph_->submit();
    row_.setup_seconds += setup.seconds();
    row_.used = has_native_graphs ? "recorded once in a partita::Graph"
                                  : "no graphs on this backend: one launch after another";
  }

  void describe(const ChosenShape& shape) {
    const auto add = [&](const std::string& fact) {
      row_.used += (row_.used.empty() ? "" : ", ") + fact;
    };
    if (const auto& streams = tables_of(*plan_).streams)
      add("instances=" + std::to_string(streams->size()));
    if (shape.team > 0) add("team=" + std::to_string(shape.team));
    if (!shape.tile.empty()) add("tile=" + tile_text(shape.tile));
  }

  // Seconds for one launch. The clock starts and stops at a fence.
  double time(int launches) {
    const int in_a_row = work_.reset ? 1 : launches;
    double seconds = 0;
    for (int done = 0; done < launches; done += in_a_row) {
      if (work_.reset) work_.reset();
      fence_all();
      const Stopwatch stopwatch;
      for (int n = 0; n < in_a_row; ++n) graph_ ? graph_->submit() : work_.launch(*plan_);
      fence_all();
      seconds += stopwatch.seconds();
    }
    return std::max(seconds, 1e-9) / launches;
  }

  const ComparedWork& work_;
  CompareResult::Row& row_;
  std::optional<Plan> plan_;
  std::optional<Graph> graph_;
  int launches_ = 1;  // in a sample
  double seconds_ = 0;
};

// Streams and graphs make the launches of `separate`, so one policy shows what they add.
std::vector<PatternAndPolicy> compared_strategies() {
  std::vector<PatternAndPolicy> strategies{{Pattern::fused, Policy::range}};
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

}  // namespace

CompareResult compare_strategies(const std::string& label, const Plan& plan,
                                 const ComparedWork& work) {
  const std::vector<PatternAndPolicy> strategies = compared_strategies();
  CompareResult result;
  result.label = label;
  result.rows.reserve(strategies.size());  // samplers refer to them
  std::vector<std::unique_ptr<Sampler>> samplers;
  double round_seconds = 0;
  for (const PatternAndPolicy& strategy : strategies) {
    CompareResult::Row& row = result.rows.emplace_back();
    row.strategy = strategy.name();
    row.skipped = reason_to_skip(strategy, plan, work);
    if (!row.skipped.empty()) continue;
    try {
      samplers.push_back(std::make_unique<Sampler>(plan, strategy, work, row));
      round_seconds += samplers.back()->seconds_of_sample();
    } catch (const std::length_error& overflow) {
      if (!is_usual_single_launch(strategy.pattern)) throw;
      row.skipped = overflow.what();
    }
  }

  // A new order in each round, so that neither drift nor a predecessor favours anyone.
  std::mt19937 random(1);
  for (int round = automatic_rounds(round_seconds); round > 0; --round) {
    std::shuffle(samplers.begin(), samplers.end(), random);
    for (const auto& sampler : samplers) sampler->take_sample();
  }
  judge(result);
  return result;
}

}  // namespace partita::detail
