#include "miniapp/measure/tuning.hpp"

#include <cmath>
#include <list>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/measure/attempt.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/variants.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

// How far behind the leader each may be and still go on.
constexpr double hopeless_strategy = 4;
constexpr double worth_reshaping = 2;
constexpr double worth_racing = 1.25;
constexpr std::size_t most_racers = 16;

// The shares of the budget by which the search and the race end.
constexpr double search_share = 0.6;
constexpr double race_share = 0.88;

struct Candidate : VariantChoice {
  double distance = 0;  // from the default shape, in doublings
};

// Scales each size that the default really used by powers of 2 from 1/8 to 4, in every combination.
std::vector<Candidate> shapes_around(const Variant& start) {
  std::vector<Candidate> candidates{{start.choice}};
  const auto vary = [&](int used, const auto& set) {
    if (used == 0) return;
    for (const Candidate& base : std::vector(candidates)) {
      for (const int doublings : {-1, 1, -2, 2, -3}) {
        const double value = std::ldexp(used, doublings);
        if (value < 1) continue;
        Candidate& candidate = candidates.emplace_back(base);
        candidate.distance += std::abs(doublings);
        set(candidate.shape, 1 << std::lround(std::log2(value)));
      }
    }
  };
  const UsedShape shape =
      start.choice.kernel == KernelKind::tuned ? start.result.shape : UsedShape{};
  vary(shape.team, [](LaunchShape& to, int value) { to.team = value; });
  vary(shape.tile_threads, [](LaunchShape& to, int value) {
    to.tile = {build().lanes, std::max(1, value / build().lanes), 1};
  });
  vary(shape.cells, [](LaunchShape& to, int value) { to.cells = value; });
  vary(shape.segment, [](LaunchShape& to, int value) { to.segment = value; });
  vary(start.result.description.instances,
       [](LaunchShape& to, int value) { to.instances = std::min(value, most_instances); });
  candidates.erase(candidates.begin());
  return candidates;
}

class Tuner {
 public:
  Tuner(const Case& the_case, Workload& workload, Tuned& tuned, double seconds,
        const Progress& progress)
      : case_(the_case),
        workload_(workload),
        tuned_(tuned),
        budget_(seconds),
        progress_(progress),
        builder_(the_case, *tuned.workload, the_case.layout, workload) {}

  void run() {
    workload_.poison();
    const std::vector<Candidate> reshaped = try_defaults();
    if (field_.empty()) return;
    default_ = &field_.front();
    for (const Candidate& candidate : reshaped) {
      if (stops_searching()) break;
      enter(candidate);
      drop_losers();
    }
    race();
    conclude();
  }

 private:
  bool past(double share) const { return ranks::largest(spent_.seconds()) > share * budget_; }

  bool stops_searching() {
    tuned_.out_of_time = !field_.empty() && past(search_share);
    return tuned_.out_of_time;
  }

  double behind(const Variant& variant) const {
    return variant.pace.seconds / field_.front().pace.seconds;
  }

  void rank_field() {
    field_.sort([](const Variant& a, const Variant& b) { return a.pace.seconds < b.pace.seconds; });
  }

  // Returns the variant, unless it cannot run or is wrong.
  const Variant* enter(const VariantChoice& candidate) {
    const std::string sweep = to_string(candidate.shape.given(), ",");
    const std::string name = variant_name(candidate.strategy->label, candidate.policy, sweep);
    progress_(tuned_.workload->label + ": trying " + name, budget_ - spent_.seconds());
    const Variant* entered = nullptr;
    if (const auto setback = attempt([&] { entered = check_and_time(candidate, sweep); })) {
      tuned_.reason = setback->reason;
      if (!setback->failed) return nullptr;
      tuned_.failures.push_back(name + ": " + setback->reason);
      workload_.poison();
    }
    return entered;
  }

  const Variant* check_and_time(const VariantChoice& candidate, const std::string& sweep) {
    Variant variant = builder_.build(candidate);
    variant.result.sweep = sweep;
    variant.result.check = timer_.check(*variant.strategy);
    ++tuned_.tried;
    if (variant.result.wrong()) {
      tuned_.wrong.push_back(std::move(variant.result));
      workload_.poison();
      return nullptr;
    }
    variant.pace = timer_.find_pace(*variant.strategy, variant.period());
    if (field_.empty() || behind(variant) < worth_reshaping)
      variant.pace.seconds = timer_.estimate(*variant.strategy, variant.pace);
    const Variant& entered = field_.emplace_back(std::move(variant));
    rank_field();
    return &entered;
  }

  // Shapes are for the tuned kernel, so that is the one to tune if the case has it. `fused` goes
  // first, as it is quick to try and hard to beat. Returns the shapes that are worth trying next,
  // nearest first.
  std::vector<Candidate> try_defaults() {
    const KernelKind kernel = tuned_.workload->recipe.kernels.front();
    std::vector<const StrategyChoice*> strategies;
    for (const StrategyChoice& strategy : case_.strategies)
      strategies.insert(strategies.begin(), &strategy);
    std::stable_partition(strategies.begin(), strategies.end(), [](const StrategyChoice* one) {
      return one->recipe.pattern == Pattern::fused;
    });
    for (const StrategyChoice* strategy : strategies) {
      const std::vector<Policy> policies = policies_for(case_, *tuned_.workload, *strategy, kernel);
      for (auto policy = policies.rbegin(); policy != policies.rend() && !stops_searching();
           ++policy) {
        const Variant* variant = enter({strategy, kernel, *policy});
        if (variant != nullptr && behind(*variant) > hopeless_strategy) break;
      }
    }
    std::vector<Candidate> next;
    const ShapeSweep& sweep = tuned_.workload->sweep;
    for (const Variant& variant : field_) {
      if (behind(variant) > worth_reshaping) break;
      if (sweep.shapes[0].given().empty()) {
        const std::vector<Candidate> around = shapes_around(variant);
        next.insert(next.end(), around.begin(), around.end());
      }
      const VariantChoice& start = variant.choice;
      for (const LaunchShape& shape :
           sweep.distinct(start.strategy->has_instances(), kernel, start.policy))
        if (!shape.given().empty()) next.push_back({{start.strategy, kernel, start.policy, shape}});
    }
    std::stable_sort(next.begin(), next.end(), [](const Candidate& a, const Candidate& b) {
      return a.distance < b.distance;
    });
    return next;
  }

  void drop_losers(std::size_t most = most_racers) {
    std::size_t kept = 0;
    field_.remove_if([&, leader = field_.front().pace.seconds](const Variant& variant) {
      return (++kept > most || variant.pace.seconds > worth_racing * leader) &&
             &variant != default_;
    });
  }

  // Interleaved rounds on new samples: at least `least`, and more until `share` of the budget.
  void sample(const std::vector<Variant*>& variants, int least, int most, double share) {
    for (Variant* variant : variants) variant->samples.clear();
    Rounds rounds;
    while (rounds.done() < least || (rounds.done() < most && !past(share))) {
      rounds.take(variants, [&](Variant* variant) {
        variant->samples.push_back(timer_.sample(*variant->strategy, variant->pace));
      });
    }
    for (Variant* variant : variants) {
      variant->conclude(rounds.done());
      variant->pace.seconds = variant->result.seconds().median;
    }
  }

  // Each heat halves the field, so the closest rivals get the most samples.
  void race() {
    constexpr int most_rounds = 60;
    drop_losers();
    const int heats = static_cast<int>(std::ceil(std::log2(field_.size())));
    for (int heat = 1; heat <= heats && field_.size() > 1 && !past(race_share); ++heat) {
      progress_(tuned_.workload->label + ": racing the best " + std::to_string(field_.size()),
                budget_ - spent_.seconds());
      std::vector<Variant*> racers;
      for (Variant& variant : field_) racers.push_back(&variant);
      sample(racers, 1, most_rounds, search_share + (race_share - search_share) * heat / heats);
      rank_field();
      drop_losers(std::size_t{1} << (heats - heat));
    }
  }

  // A lucky run of samples made the winner, so only fresh ones can say what it gains.
  void conclude() {
    Variant* winner = &field_.front();
    sample(winner == default_ ? std::vector{winner} : std::vector{winner, default_}, 2, 31, 1);
    winner->result.speedup = paired_speedup(default_->result.samples, winner->result.samples);
    if (winner->result.speedup->median < 1) winner = default_;
    tuned_.strategy = winner->choice.strategy;
    tuned_.policy = winner->choice.policy;
    tuned_.shape = winner->choice.shape;
    tuned_.winner = winner->result;
    tuned_.by_default = default_->result;
    tuned_.kept_default = winner == default_;
  }

  const Case& case_;
  Workload& workload_;
  Tuned& tuned_;
  double budget_;
  const Progress& progress_;
  Stopwatch spent_;
  VariantBuilder builder_;
  Timer& timer_ = builder_.timer();
  std::list<Variant> field_;  // the fastest first
  Variant* default_ = nullptr;
};

}  // namespace

void tune(Tuning& tuning, double budget_seconds, const Progress& progress) {
  const Case& the_case = tuning.the_case;
  const Budget budget(budget_seconds);
  try {
    for (const WorkloadChoice& choice : the_case.workloads) {
      const auto workloads_left =
          static_cast<double>(the_case.workloads.size() - tuning.workloads.size());
      Tuned& tuned = tuning.workloads.emplace_back();
      tuned.workload = &choice;
      const auto setback = attempt([&] {
        const std::unique_ptr<Workload> workload = choice.recipe.create(the_case.layout);
        Tuner(the_case, *workload, tuned, budget.left() / workloads_left, progress).run();
      });
      if (setback) tuned.reason = setback->reason;
      if (setback && setback->failed) tuned.failures.push_back(setback->reason);
    }
  } catch (const Interrupted& interruption) {
    tuning.interrupted_by = interruption.signal;
    tuning.workloads.back().reason = "interrupted";
  }
}

}  // namespace partita
