#include "miniapp/measure/comparison.hpp"

#include <fmt/format.h>

#include <set>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/rounds.hpp"
#include "miniapp/measure/variants.hpp"
#include "miniapp/measure/verdict.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class ComparisonRun {
 public:
  ComparisonRun(const Case& the_case, const Layout& layout, Workload& workload,
                Comparison& comparison, const Budget& budget, const Progress& progress)
      : case_(the_case),
        workload_(workload),
        comparison_(comparison),
        budget_(budget),
        progress_(progress),
        builder_(the_case, *comparison.workload, layout, workload),
        kernels_(comparison.workload->recipe.kernels) {
    if (kernels_.size() > 1 && !workload.lambda_obstacle().empty()) kernels_ = {KernelKind::tuned};
  }

  void run() {
    try {
      workload_.poison();  // pilot samples need valid data too
      enter_all();
      sample();
      for (Variant& variant : variants_) variant.conclude(rounds_.done());
      if (!comparison_.level) look_closer();
      if (case_.measure.stops_early() && !case_.measure.for_advice) settle();
    } catch (const Interrupted&) {
      conclude();
      throw;
    }
    conclude();
  }

 private:
  void tell(const std::string& doing, std::optional<double> seconds_left = {}) const {
    progress_(comparison_.workload->label +
                  (comparison_.level ? fmt::format(", level {}: ", *comparison_.level) : ": ") +
                  doing,
              seconds_left);
  }

  double brief_above(KernelKind kernel) const {
    return case_.measure.stops_early() ? hopeless_above(variants_, kernel) : never_brief;
  }

  // The check doubles as the warm-up.
  void enter(Variant variant, bool checked) {
    const double brief =
        variant.result.is_strategy() ? brief_above(variant.choice.kernel) : never_brief;
    if (checked) variant.result.check = timer_.check(*variant.strategy);
    if (variant.result.wrong())
      workload_.poison();  // or its NaNs would be in the next pilot's data
    else
      variant.pace = timer_.find_pace(*variant.strategy, variant.period(), brief);
    variant.result.steps = variant.pace.steps;
    variants_.push_back(std::move(variant));
  }

  void enter_strategy(const VariantChoice& choice, std::optional<double> seconds_left = {}) {
    const StrategyChoice& strategy = *choice.strategy;
    const std::string sweep = comparison_.workload->sweep.name_of(choice.shape);
    tell(fmt::format("checking {} ({})", variant_name(strategy.label, choice.policy, sweep),
                     name_of(choice.kernel)),
         seconds_left);
    if (const auto setback =
            attempt([&] { enter(builder_.build(choice, brief_above(choice.kernel)), true); }))
      leave_out(choice, *setback);
  }

  void leave_out(const VariantChoice& choice, const Setback& setback) {
    comparison_.skipped.push_back({choice.strategy->name, choice.strategy->label, choice.kernel,
                                   choice.policy, comparison_.workload->sweep.name_of(choice.shape),
                                   setback.reason, setback.failed});
    if (setback.failed) workload_.poison();
  }

  // For what is timed only to explain the results.
  template <class Work>
  void attempt_extra(const std::string& what, const Work& work) {
    if (const auto setback = attempt(work)) {
      notes_.push_back(what + " is left out: " + setback->reason);
      workload_.poison();
    }
  }

  int all_rounds() const {
    return rounds_wanted(variants_, case_.measure, comparison_.level.has_value());
  }

  double seconds_for_all_rounds() const {
    return seconds_for_rounds(variants_, rounds_.done(), all_rounds());
  }

  // On a GPU, a budget is not spent on what is far behind already. The usual single launches are
  // exempt, since the verdict may quote them, and so are a sweep's shapes, which differ widely.
  bool is_not_worth_a_budget(const VariantChoice& choice) const {
    const std::optional<Pattern>& pattern = choice.strategy->recipe.pattern;
    return build().gpu && !(pattern && is_usual_single_launch(*pattern)) &&
           comparison_.workload->sweep.name_of(choice.shape).empty() &&
           is_out_of_reach(choice, variants_);
  }

  // On a GPU, `fused` is quick under every policy, and shows which of them do not suit the kernel.
  // Launched separately, a step under one of those can take longer than the whole budget.
  std::vector<VariantChoice> enter_fused_under_each_policy(std::vector<VariantChoice> choices) {
    if (!build().gpu) return choices;
    std::vector<VariantChoice> others;
    std::set<std::pair<KernelKind, Policy>> entered;
    for (const VariantChoice& choice : choices) {
      if (choice.strategy->recipe.pattern == Pattern::fused &&
          entered.emplace(choice.kernel, choice.policy).second)
        enter_strategy(choice);
      else
        others.push_back(choice);
    }
    return others;
  }

  bool has_entered(const ResultFilter& wanted) const {
    return std::any_of(variants_.begin(), variants_.end(), [&](const Variant& one) {
      return one.result.is_strategy() && wanted(one.result);
    });
  }

  bool has_entered(KernelKind kernel) const {
    return has_entered([&](const Result& one) { return one.kernel == kernel; });
  }

  // A verdict needs one result for each kernel and what codes run today, so no budget cuts those.
  bool is_needed_for_verdict(const VariantChoice& choice) const {
    if (choice.strategy->essential || !has_entered(choice.kernel)) return true;
    if (case_.measure.for_advice) return false;
    const std::optional<Pattern>& pattern = choice.strategy->recipe.pattern;
    const bool is_lambda = choice.kernel == KernelKind::lambda;
    if (pattern != Pattern::separate)
      return is_lambda && case_.own_pattern && pattern == case_.own_pattern->launch.pattern &&
             choice.policy == case_.own_pattern->launch.policy;
    if (build().gpu) return suits(choice.policy, variants_, choice.kernel);
    return (is_lambda || kernels_.size() == 1) && !has_entered([&](const Result& one) {
             return one.pattern == pattern && one.kernel == choice.kernel;
           });
  }

  void enter_all() {
    std::vector<VariantChoice> others;
    for (const VariantChoice& choice :
         enter_fused_under_each_policy(line_up(case_, *comparison_.workload, kernels_))) {
      if (is_needed_for_verdict(choice))
        enter_strategy(choice);
      else
        others.push_back(choice);
    }
    if (!variants_.empty() && !case_.measure.for_advice) enter_references();
    comparison_.least_seconds = comparison_.setup_seconds + ranks::largest(spent_.seconds()) +
                                seconds_for_rounds(variants_, 0, fewest_rounds);
    enter_while_there_is_time(others);
  }

  // What the next one takes is not known, so it is expected to be as slow as any so far.
  void enter_while_there_is_time(const std::vector<VariantChoice>& choices) {
    constexpr double steps_to_enter = 4;
    const Stopwatch entering;
    double longest = 0;
    for (const Variant& variant : variants_)
      longest = std::max(longest, steps_to_enter * variant.pace.seconds);
    for (std::size_t n = 0; n < choices.size(); ++n) {
      const double sampling = seconds_for_all_rounds();
      const double left = budget_.left();
      const bool is_pointless = left != Budget::unlimited && is_not_worth_a_budget(choices[n]);
      if (is_pointless || left < sampling + 2 * longest) {
        const auto setback = attempt([&] { builder_.require_possible(choices[n]); });
        const char* reason =
            is_pointless ? "too far behind to be worth the time" : beyond_the_budget;
        leave_out(choices[n], setback.value_or(Setback{reason, false}));
        continue;
      }
      const double to_come = static_cast<double>(choices.size()) / static_cast<double>(n + 1) - 1;
      const Stopwatch stopwatch;
      enter_strategy(choices[n], std::min(left, sampling + 2 * entering.seconds() * to_come));
      longest = std::max(longest, ranks::largest(stopwatch.seconds()));
    }
  }

  void enter_references() {
    tell("checking the references");
    if (!build().gpu)
      for (const KernelKind kernel : kernels_)
        if (has_entered(kernel)) attempt_extra("box-loop", [&] { enter_box_loop(kernel); });
    for (const Reference& reference : workload_.references())
      attempt_extra(reference.name, [&] {
        enter(builder_.build(reference, Result::Kind::other_reference), reference.does_the_step);
      });
    enter(builder_.build(without_data("empty-launch", empty_launch), Result::Kind::empty_launch),
          false);
    enter(builder_.build(without_data("plain-empty-launch", plain_empty_launch),
                         Result::Kind::other_reference),
          false);
  }

  // box-loop runs under `range`, which also gives each chunk to one thread. It has the default
  // shape, since the case's `shape` applies only to strategies.
  void enter_box_loop(KernelKind kernel) {
    const std::string& name = name_of(Pattern::box_loop);
    const StrategyChoice& loop = box_loops_.emplace_back(StrategyChoice{
        name, name, box_loop_recipe(comparison_.workload->recipe.is_plain_lambda(kernel))});
    Variant variant = builder_.build({&loop, kernel, Policy::range});
    variant.result.kind = Result::Kind::box_loop;
    variant.result.id = result_id(comparison_.workload->label, name, kernel);
    variant.result.shape = {};
    enter(std::move(variant), true);
  }

  std::vector<Variant*> all_variants() {
    std::vector<Variant*> all;
    for (Variant& variant : variants_) all.push_back(&variant);
    return all;
  }

  void sample() {
    const int rounds = all_rounds();
    while (rounds_.done() < rounds) {
      const double next_round = seconds_for_rounds(variants_, rounds_.done(), rounds_.done() + 1);
      if (rounds_.done() >= fewest_rounds && budget_.left() < next_round) {
        comparison_.left_out.push_back(
            fmt::format("{} of {} rounds", rounds - rounds_.done(), rounds));
        return;
      }
      tell(fmt::format("round {} of {}", rounds_.done() + 1, rounds), seconds_for_all_rounds());
      rounds_.take(all_variants(), [&](Variant* variant) { sample_once(*variant); });
      if (!case_.measure.stops_early()) continue;
      for (Variant& variant : variants_) variant.conclude(rounds_.done());
      retire_settled(variants_, rounds_.done());
    }
  }

  // Further rounds, for only those results that cannot yet be told apart or called tied.
  void settle() {
    const bool all_rivals = !case_.measure.only_summary && !comparison_.level;
    const bool is_capped = !case_.measure.has_budget;
    const Budget time(is_capped ? std::min(budget_.left(), most_seconds_to_settle)
                                : budget_.left());
    std::vector<Variant*> open = all_variants();
    rounds_.settle(
        [&] {
          for (Variant* variant : open) variant->conclude(rounds_.done());
          return open = still_to_settle(open, variants_, comparison_, all_rivals);
        },
        [&](const std::vector<Variant*>& next) {
          tell(fmt::format("round {}, to settle close results", rounds_.done() + 1));
          double seconds = 0;
          for (const Variant* variant : next) seconds += variant->pace.sample_length();
          return time.left() >= seconds && (!is_capped || rounds_.done() < most_rounds);
        },
        [&](Variant* variant) { sample_once(*variant); });
  }

  void sample_once(Variant& variant) {
    if (!variant.is_sampled()) return;
    const ProfilingRegion region(variant.result.id);
    const auto setback =
        attempt([&] { variant.samples.push_back(timer_.sample(*variant.strategy, variant.pace)); });
    if (!setback) return;
    variant.strategy.reset();
    variant.samples.clear();
    if (variant.result.is_strategy()) return leave_out(variant.choice, {setback->reason, true});
    notes_.push_back(variant.result.label + " is left out: " + setback->reason);
  }

  bool is_best_of_its_strategy(const Result& result) const {
    return std::none_of(variants_.begin(), variants_.end(), [&](const Variant& other) {
      return other.result.same_strategy_as(result) && other.result.timed() &&
             other.result.is_faster_than(result);
    });
  }

  void look_closer() {
    int left_out = 0;
    for (Variant& variant : variants_) {
      Result& result = variant.result;
      if (!result.is_strategy() || !result.timed()) continue;
      const TaskGraph& graph = variant.job->graph;
      const StrategyChoice& strategy = *variant.choice.strategy;
      const bool traces = case_.measure.trace && is_best_of_its_strategy(result);
      const bool times_phases =
          case_.measure.phases && workload_.traits().time_each_phase && strategy.rebuild == 0;
      if (!traces && !times_phases) continue;
      constexpr double steps_for_a_look = 6;
      if (budget_.left() < steps_for_a_look * result.seconds().median) {
        ++left_out;
        continue;
      }
      if (traces) {
        std::size_t most_spans = graph.size() + 1;
        if (!build().gpu && strategy.recipe.traces_threads)
          for (const Task& task : graph.tasks) most_spans += variant.launchers->chunk_count(task);
        attempt_extra("the timeline of " + result.id, [&] {
          comparison_.timelines.push_back(
              {result.id, graph.phases,
               timer_.trace(*variant.strategy, *variant.launchers, most_spans),
               strategy.recipe.traces_threads ? "thread" : "instance"});
        });
      }
      if (times_phases) {
        tell("timing the phases of " + result.id);
        attempt_extra("the time of each phase of " + result.id,
                      [&] { result.phase_seconds = builder_.time_phases(variant); });
      }
    }
    if (left_out > 0)
      comparison_.left_out.push_back(
          fmt::format("the phases and timelines of {} results", left_out));
  }

  void conclude() {
    std::multimap<std::size_t, Variant*> as_listed;
    for (Variant& variant : variants_)
      if (variant.strategy) as_listed.emplace(variant.choice.position, &variant);
    for (const auto& [position, variant] : as_listed) {
      Result& result = variant->result;
      variant->conclude(rounds_.done());
      (result.is_strategy() ? comparison_.results : comparison_.references)
          .push_back(std::move(result));
    }
    comparison_.traits = workload_.traits();
    comparison_.traits.notes.insert(comparison_.traits.notes.end(), notes_.begin(), notes_.end());
    comparison_.traits.bytes = ranks::sum(comparison_.traits.bytes);
    comparison_.traits.items = ranks::sum(comparison_.traits.items);
    for (PhaseDemand& demand : comparison_.traits.demands)
      demand = {demand.name, ranks::sum(demand.bytes), ranks::sum(demand.flops),
                ranks::largest(demand.launches)};
    if (case_.measure.steps > comparison_.traits.most_steps)
      comparison_.traits.notes.push_back(
          fmt::format("a sample has {} steps, the most for this workload, not {}",
                      comparison_.traits.most_steps, case_.measure.steps));
    if (kernels_ != comparison_.workload->recipe.kernels)
      comparison_.traits.notes.push_back("the lambda is left out: " + workload_.lambda_obstacle());
    judge(comparison_);
  }

  const Case& case_;
  Workload& workload_;
  Comparison& comparison_;
  const Budget& budget_;
  const Progress& progress_;
  Stopwatch spent_;
  VariantBuilder builder_;
  Timer& timer_ = builder_.timer();
  std::vector<KernelKind> kernels_;
  std::deque<StrategyChoice> box_loops_;
  std::deque<Variant> variants_;  // one that fails in a sample loses its strategy
  std::vector<std::string> notes_;
  Rounds rounds_;
};

}  // namespace

void skip_everything(const Case& the_case, const Setback& setback, Comparison& comparison) {
  const KernelKind kernel = comparison.workload->recipe.kernels.front();
  for (const StrategyChoice& strategy : the_case.strategies)
    for (const Policy policy : policies_for(the_case, *comparison.workload, strategy, kernel))
      comparison.skipped.push_back(
          {strategy.name, strategy.label, kernel, policy, "", setback.reason, setback.failed});
  comparison.verdict.text = (setback.failed ? "FAILED: " : "skipped: ") + setback.reason;
}

std::unique_ptr<Workload> compare_on(const Case& the_case, const Layout& layout,
                                     Comparison& comparison, const Budget& budget,
                                     const Progress& progress) {
  const WorkloadChoice& choice = *comparison.workload;
  const ProfilingRegion region(choice.label);
  comparison.own_pattern = the_case.own_pattern;
  progress(choice.label + ": setting up", std::nullopt);
  comparison.footprint = choice.recipe.footprint(layout);
  comparison.footprint.data = ranks::sum(comparison.footprint.data);
  std::unique_ptr<Workload> workload;
  const auto setback = attempt([&] {
    const Stopwatch stopwatch;
    workload = choice.recipe.create(layout);
    fence_all();
    comparison.setup_seconds = ranks::largest(stopwatch.seconds());
    ComparisonRun(the_case, layout, *workload, comparison, budget, progress).run();
  });
  if (!setback) return workload;
  skip_everything(the_case, *setback, comparison);
  return nullptr;
}

}  // namespace partita
