#include "miniapp/measure/comparison.hpp"

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/measure/entrants.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/verdict.hpp"
#include "miniapp/stopwatch.hpp"
#include "miniapp/strategies/box_loop.hpp"
#include "partitions/random.hpp"

namespace partita {
namespace {

int automatic_samples(double round_seconds) {
  return round_seconds < 0.3 ? 15 : round_seconds < 3 ? 9 : 6;
}

void skip_everything(const Case& run, const std::string& reason, Comparison& comparison) {
  for (const StrategyChoice& strategy : run.strategies)
    for (const Policy policy : run.policies)
      comparison.skipped.push_back({strategy.name, strategy.label, name_of(policy), "", reason});
  comparison.verdict.text = "skipped: " + reason;
}

// One workload on one layout. What it has found stays in `comparison` if it is interrupted.
class Contest {
 public:
  Contest(const Case& run, const Layout& layout, Workload& workload, Comparison& comparison,
          const Progress& progress)
      : case_(run),
        workload_(workload),
        comparison_(comparison),
        progress_(progress),
        timer_(workload, run.measure),
        builder_(run, *comparison.workload, layout, workload) {}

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
  void enter(Entrant entrant, bool checked) {
    if (checked) entrant.result.check = timer_.check(*entrant.strategy);
    if (entrant.result.wrong())
      workload_.poison();  // or its NaNs would be in the next pilot's data
    else
      entrant.pace = timer_.find_pace(*entrant.strategy, entrant.period());
    entrant.result.steps = entrant.pace.steps;
    entrants_.push_back(std::move(entrant));
  }

  void enter_strategy(const StrategyChoice& strategy, Policy policy, const LaunchShape& shape) {
    const std::string sweep = comparison_.workload->sweep.name_of(shape);
    tell("checking " + variant_name(strategy.label, name_of(policy), sweep));
    try {
      enter(builder_.build(strategy, policy, shape), true);
    } catch (const Unsupported& reason) {
      comparison_.skipped.push_back(
          {strategy.name, strategy.label, name_of(policy), sweep, reason.what()});
    }
  }

  void enter_strategies() {
    for (const StrategyChoice& strategy : case_.strategies)
      for (const Policy policy : case_.policies)
        for (const LaunchShape& shape :
             comparison_.workload->sweep.distinct(strategy.has_instances(), policy))
          enter_strategy(strategy, policy, shape);
  }

  void enter_references() {
    if (entrants_.empty()) return;
    tell("checking the references");
    if (!build().gpu) enter_box_loop();
    std::vector<Reference> references = workload_.references();
    references.push_back({empty_launch_name, empty_launch, false});
    references.push_back({"plain-empty-launch", plain_empty_launch, false});
    for (const Reference& reference : references)
      enter(builder_.build(reference), reference.does_the_step);
  }

  // Any policy's launchers will do, since the loop runs their chunks itself.
  void enter_box_loop() {
    Entrant entrant = builder_.build(box_loop_, entrants_.front().policy, entrants_.front().shape);
    entrant.result.id = comparison_.workload->label + "/" + box_loop_name;
    entrant.result.policy.clear();
    entrant.result.shape.clear();
    enter(std::move(entrant), true);
  }

  // A new order in each round, so that neither drift nor a predecessor favours anyone.
  void sample() {
    std::vector<Entrant*> order;
    double round_seconds = 0;
    for (Entrant& entrant : entrants_) {
      if (!entrant.result.wrong()) order.push_back(&entrant);
      round_seconds += entrant.pace.seconds * entrant.pace.steps;
    }
    const int rounds =
        case_.measure.samples > 0 ? case_.measure.samples : automatic_samples(round_seconds);
    Random random(1);
    for (; rounds_done_ < rounds; ++rounds_done_) {
      tell(fmt::format("round {} of {}", rounds_done_ + 1, rounds));
      random.shuffle(order);
      for (Entrant* entrant : order) {
        const ProfilingRegion region(entrant->result.id);
        entrant->samples.push_back(timer_.sample(*entrant->strategy, entrant->pace));
      }
    }
    for (Entrant& entrant : entrants_) entrant.conclude(rounds_done_);
  }

  bool is_best_of_its_strategy(const Result& result) const {
    return std::none_of(entrants_.begin(), entrants_.end(), [&](const Entrant& other) {
      return other.result.label == result.label && other.result.timed() &&
             other.result.seconds().median < result.seconds().median;
    });
  }

  void look_closer() {
    const TaskGraph& graph = workload_.program().graph;
    for (Entrant& entrant : entrants_) {
      Result& result = entrant.result;
      if (result.policy.empty() || !result.timed()) continue;
      if (case_.measure.trace && is_best_of_its_strategy(result)) {
        std::size_t most_spans = graph.size() + 1;
        if (!build().gpu && entrant.choice->recipe.tables == Tables::all)
          for (const Task& task : graph.tasks) most_spans += entrant.launchers->chunk_count(task);
        comparison_.timelines.push_back(
            {result.id, graph.phases,
             timer_.trace(*entrant.strategy, *entrant.launchers, most_spans)});
      }
      if (case_.measure.phases && workload_.traits().time_each_phase &&
          entrant.choice->rebuild == 0) {
        tell("timing the phases of " + result.id);
        result.phase_seconds = builder_.time_phases(entrant);
      }
    }
  }

  void conclude() {
    for (Entrant& entrant : entrants_) {
      Result& result = entrant.result;
      entrant.conclude(rounds_done_);
      (result.policy.empty() ? comparison_.references : comparison_.results)
          .push_back(std::move(result));
    }
    comparison_.traits = workload_.traits();
    comparison_.traits.bytes = ranks::sum(comparison_.traits.bytes);
    comparison_.traits.items = ranks::sum(comparison_.traits.items);
    if (case_.measure.steps > comparison_.traits.most_steps)
      comparison_.traits.notes.push_back(
          fmt::format("a sample has {} steps, the most for this workload, not {}",
                      comparison_.traits.most_steps, case_.measure.steps));
    judge(comparison_);
  }

  const Case& case_;
  Workload& workload_;
  Comparison& comparison_;
  const Progress& progress_;
  Timer timer_;
  EntrantBuilder builder_;
  StrategyChoice box_loop_{box_loop_name, box_loop_name, box_loop_recipe()};
  std::deque<Entrant> entrants_;
  int rounds_done_ = 0;
};

void compare(const Case& run, const Layout& layout, Comparison& comparison,
             const Progress& progress) {
  const WorkloadChoice& choice = *comparison.workload;
  const ProfilingRegion region(choice.label);
  progress(choice.label + ": setting up");
  comparison.footprint = choice.recipe.footprint(layout);
  comparison.footprint.data = ranks::sum(comparison.footprint.data);
  std::unique_ptr<Workload> workload;
  try {
    const Stopwatch stopwatch;
    workload = choice.recipe.create(layout);
    fence_all();
    comparison.setup_seconds = ranks::largest(stopwatch.seconds());
  } catch (const Unsupported& reason) {
    return skip_everything(run, reason.what(), comparison);
  }
  Contest(run, layout, *workload, comparison, progress).run();
  if (!comparison.level && !comparison.any_wrong()) workload->write_outputs();
}

// AMR codes subcycle, so each level is launched on its own and may have its own winner.
void compare_levels(const Case& run, Comparison& whole, const Progress& progress) {
  for (int level = 0; level < run.layout.level_count(); ++level) {
    const std::int64_t boxes = run.all_boxes().levels()[level].boxes;
    if (boxes == 0 || boxes == run.all_boxes().size()) continue;
    Comparison& part = whole.levels.emplace_back();
    part.workload = whole.workload;
    part.level = level;
    compare(run, run.layout.only_level(level), part, progress);
  }
}

}  // namespace

Outcome run_case(const Case& run, const Progress& progress) {
  Outcome outcome;
  try {
    for (const WorkloadChoice& choice : run.workloads) {
      Comparison& comparison = outcome.comparisons.emplace_back();
      comparison.workload = &choice;
      compare(run, run.layout, comparison, progress);
      if (run.measure.levels && choice.recipe.verdict_for_each_level && !comparison.results.empty())
        compare_levels(run, comparison, progress);
    }
  } catch (const Interrupted& interruption) {
    outcome.interrupted_by = interruption.signal;
  }
  return outcome;
}

}  // namespace partita
