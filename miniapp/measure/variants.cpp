#include "miniapp/measure/variants.hpp"

#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/measure/attempt.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

// Repeats one call as its step.
class Repeated : public Strategy {
 public:
  explicit Repeated(Reference reference) : reference_(std::move(reference)) {}
  explicit Repeated(std::function<void()> step) : reference_{"", std::move(step)} {}

  void run(int first, int last) override {
    for (int step = first; step < last; ++step) reference_.step();
  }

  Description describe() const override { return {reference_.launches}; }
  bool touches_data() const override { return reference_.touches_data; }

 private:
  Reference reference_;
};

// The usual single launches and box-loop need launchers of their own pattern. Every other strategy
// takes those of `fused`, which can launch one box's task or a whole phase.
LaunchChoice launch_choice(const VariantChoice& choice) {
  const Pattern pattern = choice.strategy->recipe.pattern.value_or(Pattern::fused);
  const bool each_box = PatternAndPolicy{pattern, choice.policy}.launches_each_box();
  LaunchChoice launch{each_box ? Pattern::fused : pattern, choice.policy, choice.shape};
  launch.shape.instances = 0;
  return launch;
}

int importance_rank(const std::optional<Pattern>& pattern) {
  if (pattern == Pattern::fused) return 0;
  if (pattern == Pattern::separate) return 1;
  return !pattern || is_usual_single_launch(*pattern) ? 2 : 3;
}

}  // namespace

std::vector<VariantChoice> line_up(const Case& the_case, const WorkloadChoice& workload,
                                   const std::vector<KernelKind>& kernels) {
  std::multimap<std::pair<int, int>, VariantChoice> ranked;
  for (const KernelKind kernel : kernels) {
    std::map<std::string, int> earlier;  // of each strategy
    for (const StrategyChoice& strategy : the_case.strategies) {
      if (strategy.only_kernel.value_or(kernel) != kernel) continue;
      const std::optional<Pattern>& pattern = strategy.recipe.pattern;
      // A usual single launch takes only a plain lambda. Of two kernels, only one is listed for it,
      // so that the report does not show the other as skipped.
      const KernelKind left_out =
          workload.recipe.chain == KernelKind::lambda ? KernelKind::lambda : KernelKind::tuned;
      if (kernel == left_out && kernels.size() > 1 && pattern && is_usual_single_launch(*pattern))
        continue;
      for (const Policy policy : policies_for(the_case, workload, strategy, kernel))
        for (const LaunchShape& shape :
             workload.sweep.distinct(strategy.has_instances(), kernel, policy))
          ranked.emplace(std::pair(earlier[strategy.name]++, importance_rank(pattern)),
                         VariantChoice{&strategy, kernel, policy, shape, ranked.size()});
    }
  }
  std::vector<VariantChoice> choices;
  choices.reserve(ranked.size());
  for (const auto& entry : ranked) choices.push_back(entry.second);
  return choices;
}

std::vector<Policy> policies_for(const Case& the_case, const WorkloadChoice& workload,
                                 const StrategyChoice& strategy, KernelKind kernel) {
  if (workload.recipe.chain == kernel) return {Policy::range};
  const std::optional<Pattern>& pattern = strategy.recipe.pattern;
  if (!pattern || (kernel == KernelKind::tuned && !is_usual_single_launch(*pattern)))
    return the_case.policies;
  const std::vector<Policy>& own = policies_of(*pattern);
  if (own.size() == 1) return own;
  std::vector<Policy> both;
  for (const Policy policy : the_case.policies)
    if (std::count(own.begin(), own.end(), policy) > 0) both.push_back(policy);
  return both.empty() ? the_case.policies : both;  // which are then skipped, with the reason
}

void Variant::conclude(int rounds) {
  samples.resize(std::min<std::size_t>(samples.size(), rounds));
  const auto all = [&](double Sample::*part) {
    std::vector<double> values;
    for (const Sample& sample : samples) values.push_back(sample.*part);
    return values;
  };
  result.samples = all(&Sample::seconds);
  if (samples.empty()) return;
  for (const auto part :
       {&Sample::seconds, &Sample::submit_seconds, &Sample::message_seconds, &Sample::imbalance})
    result.typical.*part = median_of(all(part));
}

void VariantBuilder::require_possible(const VariantChoice& choice) const {
  if (choice.kernel == KernelKind::lambda && !workload_.lambda_obstacle().empty())
    throw Unsupported(workload_.lambda_obstacle());
  const Program& program = workload_.program(choice.kernel);
  const LaunchChoice launch = launch_choice(choice);
  if (!workload_choice_.recipe.is_plain_lambda(choice.kernel)) {
    if (is_usual_single_launch(launch.pattern))
      throw Unsupported(std::string("this pattern takes a lambda over cells, and not ") +
                        (choice.kernel == KernelKind::tuned ? "the tuned kernel" : "a chain"));
    return;
  }
  const std::vector<Policy>& policies = policies_of(launch.pattern);
  if (std::count(policies.begin(), policies.end(), launch.policy) == 0 &&
      launch.pattern != Pattern::fused)
    throw Unsupported(name_of(launch.pattern) + " is a loop under range or mdrange");
  std::string reason;
  for (const auto& phase : program.phases)
    if (reason.empty()) reason = phase->obstacle(launch);
  if (ranks::largest(reason.size()) > 0)
    throw Unsupported(reason.empty() ? "another rank's boxes rule it out" : reason);
}

Variant VariantBuilder::build(const VariantChoice& choice, double brief_above) {
  const StrategyChoice& strategy = *choice.strategy;
  require_possible(choice);
  const Program& program = workload_.program(choice.kernel);
  Variant variant;
  variant.choice = choice;
  variant.launchers = launchers_for(choice);
  variant.job = std::make_unique<Job>(
      Job{layout_, program.graph, program.neighbours, *variant.launchers,
          choice.shape.instances > 0 ? choice.shape.instances : case_.instances,
          cost_model(choice, *variant.launchers)});
  const double table_seconds = variant.launchers->build_tables(strategy.recipe.tables);
  choose_candidate(variant, brief_above);

  Result& result = variant.result;
  result.strategy = strategy.name;
  result.label = strategy.label;
  result.pattern = strategy.recipe.pattern;
  result.kernel = choice.kernel;
  result.policy = choice.policy;
  result.sweep = workload_choice_.sweep.name_of(choice.shape);
  result.id = result_id(workload_choice_.label, result.name(), choice.kernel);
  result.shape = variant.launchers->shape(strategy.recipe.tables);
  result.description = variant.strategy->describe();
  result.description.launches = ranks::largest(result.description.launches);
  result.setup_seconds = ranks::largest(result.setup_seconds + table_seconds);
  return variant;
}

Variant VariantBuilder::build(Reference reference, Result::Kind kind) const {
  Variant variant;
  variant.result.kind = kind;
  variant.result.id = workload_choice_.label + "/" + reference.name;
  variant.result.label = reference.name;
  variant.result.yardstick_bytes = ranks::sum(reference.yardstick_bytes);
  variant.result.yardstick_flops = ranks::sum(reference.yardstick_flops);
  variant.strategy = std::make_unique<Repeated>(std::move(reference));
  variant.result.description = variant.strategy->describe();
  return variant;
}

// These pilot samples are thrown away, so that a lucky one cannot flatter the result.
void VariantBuilder::choose_candidate(Variant& variant, double brief_above) {
  const std::vector<StrategyFactory>& candidates = variant.choice.strategy->recipe.candidates;
  const auto pilot = [&](Strategy& strategy) {
    return timer_.estimate(strategy, timer_.find_pace(strategy, variant.period(), brief_above));
  };
  std::optional<double> best_seconds;
  for (const StrategyFactory& create : candidates) {
    const Stopwatch stopwatch;
    std::unique_ptr<Strategy> strategy;
    double setup_seconds = 0;
    const auto set_up = [&] {
      strategy = create(*variant.job);
      strategy->prime();
      strategy->begin(1);  // a user would start its threads once, too
      setup_seconds = stopwatch.seconds();
      strategy->end();
    };
    if (!variant.strategy)
      set_up();
    else if (attempt(set_up))
      continue;
    fence_all();
    if (variant.strategy) {
      if (!best_seconds) best_seconds = pilot(*variant.strategy);
      const double seconds = pilot(*strategy);
      if (seconds >= *best_seconds) continue;
      best_seconds = seconds;
    }
    variant.create = create;
    variant.strategy = std::move(strategy);
    variant.result.setup_seconds = setup_seconds;
  }
}

std::shared_ptr<Launchers> VariantBuilder::launchers_for(const VariantChoice& choice) {
  const Program& program = workload_.program(choice.kernel);
  const LaunchChoice launch = launch_choice(choice);
  const bool shared = choice.strategy->rebuild == 0;
  std::weak_ptr<Launchers>& known =
      launchers_[{choice.kernel, launch.pattern, launch.policy, launch.shape.given()}];
  if (shared && !known.expired()) return known.lock();
  auto launchers = std::make_shared<Launchers>(program, launch);
  if (shared) known = launchers;
  return launchers;
}

// Modelled costs share out the time of a fused step; measured ones time each launch on the device.
CostModel VariantBuilder::cost_model(const VariantChoice& choice, Launchers& launchers) {
  const Costs costs = choice.strategy->recipe.costs;
  if (costs == Costs::unused) return {};
  const TaskGraph& graph = workload_.program(choice.kernel).graph;
  const auto seconds_of = [&](Repeated step) {
    return timer_.estimate(
        step, timer_.find_pace(step, 1, case_.measure.stops_early() ? 0 : never_brief));
  };
  if (!launch_seconds_) launch_seconds_ = seconds_of(Repeated(without_data("", empty_launch)));
  CostModel model{*launch_seconds_, graph.costs()};
  launchers.build_tables(Tables::all);

  if (costs == Costs::measured) {
    Repeated separate([&] {
      for (const Task& task : graph.tasks) launchers.launch(main_instance(), 0, task, 0);
    });
    const std::vector<TraceSpan> spans = timer_.trace(separate, launchers, graph.size());
    for (int task = 0; task < graph.size(); ++task)
      model.work_seconds[task] =
          std::max(0.0, spans[task].end - spans[task].start - model.launch_seconds);
    return model;
  }

  const auto [fused, is_new] = fused_seconds_.try_emplace({choice.kernel, choice.policy});
  if (is_new) {
    fused->second = seconds_of(Repeated([&, phases = graph.phase_ranges()] {
      for (const auto& [first, last] : phases)
        launchers.launch_fused(graph.tasks[first], last - first, 0);
    }));
  }
  const double total = graph.total_cost();
  for (double& seconds : model.work_seconds) seconds *= fused->second / total;
  return model;
}

std::vector<std::pair<std::string, double>> VariantBuilder::time_phases(const Variant& variant) {
  const Job& whole = *variant.job;
  std::vector<std::pair<std::string, double>> phases;
  std::vector<int> tasks_in(whole.graph.phases.size());
  for (const Task& task : whole.graph.tasks) ++tasks_in[task.phase];
  for (std::size_t phase = 0; phase < tasks_in.size(); ++phase) {
    const std::pair<std::string, double> entry(whole.graph.phases[phase], 0);
    if (ranks::largest(tasks_in[phase]) > 0 && std::count(phases.begin(), phases.end(), entry) == 0)
      phases.push_back(entry);
  }
  if (phases.size() == 1) return {{phases[0].first, variant.result.seconds().median}};

  for (auto& phase : phases) {
    const auto in_phase = [&](const Task& task) {
      return whole.graph.phases[task.phase] == phase.first;
    };
    const TaskGraph graph = whole.graph.subgraph(in_phase);
    Job job{layout_,         graph,           whole.neighbours,
            whole.launchers, whole.instances, {whole.costs.launch_seconds, {}}};
    for (std::size_t task = 0; task < whole.costs.work_seconds.size(); ++task)
      if (in_phase(whole.graph.tasks[task]))
        job.costs.work_seconds.push_back(whole.costs.work_seconds[task]);
    const std::unique_ptr<Strategy> strategy = variant.create(job);
    strategy->prime();
    timer_.spoil();  // a phase on its own need not leave valid data for the next
    const double brief_above = variant.retired ? 0 : never_brief;
    phase.second =
        timer_.estimate(*strategy, timer_.find_pace(*strategy, variant.period(), brief_above));
  }
  timer_.spoil();
  return phases;
}

}  // namespace partita
