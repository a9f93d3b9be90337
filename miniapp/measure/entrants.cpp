#include "miniapp/measure/entrants.hpp"

#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/stopwatch.hpp"

namespace partita {
namespace {

// Repeats one call as its step.
class Repeated : public Strategy {
 public:
  explicit Repeated(std::function<void()> step, std::int64_t launches = 1)
      : step_(std::move(step)), launches_(launches) {}

  void run(int first, int last) override {
    for (int step = first; step < last; ++step) step_();
  }

  Description describe() const override { return {launches_}; }

 private:
  std::function<void()> step_;
  std::int64_t launches_;
};

}  // namespace

void Entrant::conclude(int rounds) {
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

Entrant EntrantBuilder::build(const StrategyChoice& strategy, Policy policy,
                              const LaunchShape& shape) {
  const Program& program = workload_.program();
  Entrant entrant;
  entrant.choice = &strategy;
  entrant.policy = policy;
  entrant.shape = shape;
  entrant.launchers = launchers_for(policy, shape, strategy.rebuild == 0);
  entrant.job =
      std::make_unique<Job>(Job{layout_, program.graph, program.neighbours, *entrant.launchers,
                                shape.instances > 0 ? shape.instances : case_.instances,
                                cost_model(strategy.recipe.costs, *entrant.launchers)});
  const double table_seconds = entrant.launchers->build_tables(strategy.recipe.tables);
  choose_candidate(entrant);

  Result& result = entrant.result;
  result.strategy = strategy.name;
  result.label = strategy.label;
  result.policy = name_of(policy);
  result.sweep = choice_.sweep.name_of(shape);
  result.id = choice_.label + "/" + result.name();
  result.shape = entrant.launchers->shape(strategy.recipe.tables);
  result.description = entrant.strategy->describe();
  result.description.launches = ranks::largest(result.description.launches);
  result.setup_seconds = ranks::largest(result.setup_seconds + table_seconds);
  return entrant;
}

Entrant EntrantBuilder::build(Reference reference) const {
  Entrant entrant;
  entrant.strategy = std::make_unique<Repeated>(std::move(reference.step), reference.launches);
  entrant.result.id = choice_.label + "/" + reference.name;
  entrant.result.label = reference.name;
  entrant.result.description = entrant.strategy->describe();
  entrant.result.yardstick_bytes = ranks::sum(reference.yardstick_bytes);
  return entrant;
}

// These pilot samples are thrown away, so that a lucky one cannot flatter the result.
void EntrantBuilder::choose_candidate(Entrant& entrant) const {
  const std::vector<StrategyFactory>& candidates = entrant.choice->recipe.candidates;
  const auto pilot = [&](Strategy& strategy) {
    return timer_.estimate(strategy, timer_.find_pace(strategy, entrant.period()));
  };
  std::optional<double> best_seconds;
  for (const StrategyFactory& create : candidates) {
    const Stopwatch stopwatch;
    std::unique_ptr<Strategy> strategy;
    try {
      strategy = create(*entrant.job);
    } catch (const Unsupported&) {
      if (!entrant.strategy) throw;
      continue;
    }
    strategy->prime();
    const double setup_seconds = stopwatch.seconds();
    fence_all();
    if (entrant.strategy) {
      if (!best_seconds) best_seconds = pilot(*entrant.strategy);
      const double seconds = pilot(*strategy);
      if (seconds >= *best_seconds) continue;
      best_seconds = seconds;
    }
    entrant.create = create;
    entrant.strategy = std::move(strategy);
    entrant.result.setup_seconds = setup_seconds;
  }
}

std::shared_ptr<Launchers> EntrantBuilder::launchers_for(Policy policy, LaunchShape shape,
                                                         bool shared) {
  shape.instances = 0;
  std::weak_ptr<Launchers>& known = launchers_[{policy, shape.given()}];
  if (shared && !known.expired()) return known.lock();
  auto launchers = std::make_shared<Launchers>(workload_.program(), policy, shape);
  if (shared) known = launchers;
  return launchers;
}

// Modelled costs share out the time of a fused step; measured ones time each launch on the device.
CostModel EntrantBuilder::cost_model(Costs costs, Launchers& launchers) {
  if (costs == Costs::unused) return {};
  const TaskGraph& graph = workload_.program().graph;
  const auto seconds_of = [&](Repeated step) {
    return timer_.estimate(step, timer_.find_pace(step));
  };
  if (!launch_seconds_) launch_seconds_ = seconds_of(Repeated(empty_launch));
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

  const auto [fused, is_new] = fused_seconds_.try_emplace(launchers.policy());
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

std::vector<std::pair<std::string, double>> EntrantBuilder::time_phases(
    const Entrant& entrant) const {
  const Job& whole = *entrant.job;
  std::vector<std::pair<std::string, double>> phases;
  std::vector<int> tasks_in(whole.graph.phases.size());
  for (const Task& task : whole.graph.tasks) ++tasks_in[task.phase];
  for (std::size_t phase = 0; phase < tasks_in.size(); ++phase) {
    const std::pair<std::string, double> entry(whole.graph.phases[phase], 0);
    if (ranks::largest(tasks_in[phase]) > 0 && std::count(phases.begin(), phases.end(), entry) == 0)
      phases.push_back(entry);
  }
  if (phases.size() == 1) return {{phases[0].first, entrant.result.seconds().median}};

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
    const std::unique_ptr<Strategy> strategy = entrant.create(job);
    strategy->prime();
    phase.second = timer_.estimate(*strategy, timer_.find_pace(*strategy, entrant.period()));
  }
  return phases;
}

}  // namespace partita
