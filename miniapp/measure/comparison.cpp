#include "miniapp/measure/comparison.hpp"

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/measure/attempt.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/variants.hpp"
#include "miniapp/measure/verdict.hpp"
#include "miniapp/strategies/recipes.hpp"
#include "partita/detail/stopwatch.hpp"
#include "partitions/random.hpp"

namespace partita {
namespace {

void skip_everything(const Case& run, const Setback& setback, Comparison& comparison) {
  const KernelKind kernel = comparison.workload->recipe.kernels.front();
  for (const StrategyChoice& strategy : run.strategies)
    for (const Policy policy : policies_for(run, strategy, kernel))
      comparison.skipped.push_back(
          {strategy.name, strategy.label, kernel, policy, "", setback.reason, setback.failed});
  comparison.verdict.text = (setback.failed ? "FAILED: " : "skipped: ") + setback.reason;
}

// One workload on one layout. What it has found stays in `comparison` if it is interrupted.
class ComparisonRun {
 public:
  ComparisonRun(const Case& run, const Layout& layout, Workload& workload, Comparison& comparison,
                const Progress& progress)
      : case_(run),
        workload_(workload),
        comparison_(comparison),
        progress_(progress),
        timer_(workload, run.measure),
        builder_(run, *comparison.workload, layout, workload),
        kernels_(comparison.workload->recipe.kernels) {
    if (kernels_.size() > 1 && !workload.lambda_obstacle().empty()) kernels_ = {KernelKind::tuned};
  }

  void run() {
    try {
      workload_.poison();  // pilot samples need valid data too
      enter_strategies();
      enter_references();
      sample();
      if (!comparison_.level) look_closer();
    } catch (const Interrupted&) {
      conclude();
      throw;
    }
    conclude();
  }

 private:
  void tell(const std::string& doing) const {
    progress_(comparison_.workload->label +
              (comparison_.level ? fmt::format(", level {}: ", *comparison_.level) : ": ") + doing);
  }

  // The check doubles as the warm-up.
  void enter(Variant variant, bool checked) {
    if (checked) variant.result.check = timer_.check(*variant.strategy);
    if (variant.result.wrong())
      workload_.poison();  // or its NaNs would be in the next pilot's data
    else
      variant.pace = timer_.find_pace(*variant.strategy, variant.period());
    variant.result.steps = variant.pace.steps;
    variants_.push_back(std::move(variant));
  }

  void enter_strategy(const VariantChoice& choice) {
    const StrategyChoice& strategy = *choice.strategy;
    const std::string sweep = comparison_.workload->sweep.name_of(choice.shape);
    tell(fmt::format("checking {} ({})", variant_name(strategy.label, choice.policy, sweep),
                     name_of(choice.kernel)));
    if (const auto setback = attempt([&] { enter(builder_.build(choice), true); }))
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

  void enter_strategies() {
    for (const KernelKind kernel : kernels_) {
      for (const StrategyChoice& strategy : case_.strategies) {
        const std::optional<Pattern>& pattern = strategy.recipe.pattern;
        const bool left_to_the_lambda = kernel == KernelKind::tuned && kernels_.size() > 1 &&
                                        pattern && is_usual_single_launch(*pattern);
        if (left_to_the_lambda) continue;
        for (const Policy policy : policies_for(case_, strategy, kernel))
          for (const LaunchShape& shape :
               comparison_.workload->sweep.distinct(strategy.has_instances(), kernel, policy))
            enter_strategy({&strategy, kernel, policy, shape});
      }
    }
  }

  void enter_references() {
    if (variants_.empty()) return;
    tell("checking the references");
    if (!build().gpu)
      for (const KernelKind kernel : kernels_)
        attempt_extra("box-loop", [&] { enter_box_loop(kernel); });
    for (const Reference& reference : workload_.references())
      attempt_extra(reference.name, [&] {
        enter(builder_.build(reference, Result::Kind::other_reference), reference.does_the_step);
      });
    enter(builder_.build({"empty-launch", empty_launch}, Result::Kind::empty_launch), false);
    enter(builder_.build({"plain-empty-launch", plain_empty_launch}, Result::Kind::other_reference),
          false);
  }

  // The loop gives each chunk to one thread, as range does. The case's shape is for the strategies.
  void enter_box_loop(KernelKind kernel) {
    const auto has_kernel = [&](const Variant& one) { return one.choice.kernel == kernel; };
    if (std::none_of(variants_.begin(), variants_.end(), has_kernel)) return;
    const std::string& name = name_of(Pattern::box_loop);
    const StrategyChoice& loop =
        box_loops_.emplace_back(StrategyChoice{name, name, box_loop_recipe(kernel)});
    Variant variant = builder_.build({&loop, kernel, Policy::range});
    variant.result.kind = Result::Kind::box_loop;
    variant.result.id = result_id(comparison_.workload->label, name, kernel);
    variant.result.shape = {};
    enter(std::move(variant), true);
  }

  // A new order in each round, so that neither drift nor a predecessor favours anyone.
  void sample() {
    std::vector<Variant*> order;
    double round_seconds = 0;
    for (Variant& variant : variants_) {
      if (!variant.result.wrong()) order.push_back(&variant);
      round_seconds += variant.pace.seconds * variant.pace.steps;
    }
    const int rounds =
        case_.measure.samples > 0 ? case_.measure.samples : automatic_rounds(round_seconds);
    Random random(1);
    for (; rounds_done_ < rounds; ++rounds_done_) {
      tell(fmt::format("round {} of {}", rounds_done_ + 1, rounds));
      random.shuffle(order);
      for (Variant* variant : order)
        if (variant->strategy) sample_once(*variant);
    }
    for (Variant& variant : variants_) variant.conclude(rounds_done_);
  }

  void sample_once(Variant& variant) {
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
             other.result.seconds().median < result.seconds().median;
    });
  }

  void look_closer() {
    for (Variant& variant : variants_) {
      Result& result = variant.result;
      if (!result.is_strategy() || !result.timed()) continue;
      const TaskGraph& graph = variant.job->graph;
      const StrategyChoice& strategy = *variant.choice.strategy;
      if (case_.measure.trace && is_best_of_its_strategy(result)) {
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
      if (case_.measure.phases && workload_.traits().time_each_phase && strategy.rebuild == 0) {
        tell("timing the phases of " + result.id);
        attempt_extra("the time of each phase of " + result.id,
                      [&] { result.phase_seconds = builder_.time_phases(variant); });
      }
    }
  }

  void conclude() {
    for (Variant& variant : variants_) {
      if (!variant.strategy) continue;
      Result& result = variant.result;
      variant.conclude(rounds_done_);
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
  const Progress& progress_;
  Timer timer_;
  VariantBuilder builder_;
  std::vector<KernelKind> kernels_;
  std::deque<StrategyChoice> box_loops_;
  std::deque<Variant> variants_;  // one that fails in a sample loses its strategy
  std::vector<std::string> notes_;
  int rounds_done_ = 0;
};

// Returns the workload, if it could be made.
std::unique_ptr<Workload> compare_on(const Case& run, const Layout& layout, Comparison& comparison,
                                     const Progress& progress) {
  const WorkloadChoice& choice = *comparison.workload;
  const ProfilingRegion region(choice.label);
  progress(choice.label + ": setting up");
  comparison.footprint = choice.recipe.footprint(layout);
  comparison.footprint.data = ranks::sum(comparison.footprint.data);
  std::unique_ptr<Workload> workload;
  const auto setback = attempt([&] {
    const Stopwatch stopwatch;
    workload = choice.recipe.create(layout);
    fence_all();
    comparison.setup_seconds = ranks::largest(stopwatch.seconds());
    ComparisonRun(run, layout, *workload, comparison, progress).run();
  });
  if (!setback) return workload;
  skip_everything(run, *setback, comparison);
  return nullptr;
}

void compare_whole(const Case& run, Outcome& outcome, const Progress& progress) {
  Comparison& comparison = outcome.comparisons.back();
  const std::unique_ptr<Workload> workload = compare_on(run, run.layout, comparison, progress);
  try {
    if (workload && !comparison.any_wrong()) workload->write_outputs();
  } catch (const InputError& error) {
    outcome.unwritten.emplace_back(error.what());
  }
}

// AMR codes subcycle, so each level is launched on its own and may have its own winner.
void compare_levels(const Case& run, Comparison& whole, const Progress& progress) {
  for (int level = 0; level < run.layout.level_count(); ++level) {
    const std::int64_t boxes = run.all_boxes().levels()[level].boxes;
    if (boxes == 0 || boxes == run.all_boxes().size()) continue;
    Comparison& part = whole.levels.emplace_back();
    part.workload = whole.workload;
    part.level = level;
    compare_on(run, run.layout.only_level(level), part, progress);
  }
}

}  // namespace

Outcome run_case(const Case& run, const Progress& progress) {
  Outcome outcome;
  try {
    for (const WorkloadChoice& choice : run.workloads) {
      Comparison& comparison = outcome.comparisons.emplace_back();
      comparison.workload = &choice;
      compare_whole(run, outcome, progress);
      if (run.measure.levels && choice.recipe.verdict_for_each_level && !comparison.results.empty())
        compare_levels(run, comparison, progress);
    }
  } catch (const Interrupted& interruption) {
    outcome.interrupted_by = interruption.signal;
  }
  return outcome;
}

}  // namespace partita
