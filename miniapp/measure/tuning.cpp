#include "miniapp/measure/tuning.hpp"

#include <cmath>
#include <list>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/measure/entrants.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/stopwatch.hpp"
#include "partitions/random.hpp"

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

struct Candidate {
  const StrategyChoice* strategy;
  Policy policy;
  LaunchShape shape;
  double distance = 0;  // from the default shape, in doublings
};

// Halves and doubles each of the sizes that the default really used, in every combination.
std::vector<Candidate> shapes_around(const Entrant& start) {
  std::vector<Candidate> candidates{{start.choice, start.policy, {}}};
  const auto vary = [&](const Facts& used, const char* name, const auto& set) {
    const Scalar* fact = find_fact(used, name);
    if (fact == nullptr) return;
    for (const Candidate& base : std::vector(candidates)) {
      for (const int doublings : {-1, 1, -2, 2, -3}) {
        const double value =
            std::ldexp(static_cast<double>(std::get<std::int64_t>(*fact)), doublings);
        if (value < 1) continue;
        Candidate& candidate = candidates.emplace_back(base);
        candidate.distance += std::abs(doublings);
        set(candidate.shape, 1 << std::lround(std::log2(value)));
      }
    }
  };
  const Facts& shape = start.result.shape;
  vary(shape, "team", [](LaunchShape& to, int value) { to.team = value; });
  vary(shape, "tile_threads", [](LaunchShape& to, int value) {
    to.tile = {32, std::max(1, value / 32), 1};
  });
  vary(shape, "cells", [](LaunchShape& to, int value) { to.cells = value; });
  vary(shape, "segment", [](LaunchShape& to, int value) { to.segment = value; });
  vary(start.result.description.facts, "instances",
       [](LaunchShape& to, int value) { to.instances = std::min(value, most_instances); });
  candidates.erase(candidates.begin());
  return candidates;
}

class Tuner {
 public:
  Tuner(const Case& run, Workload& workload, Tuned& tuned, double seconds, const Progress& progress)
      : case_(run),
        workload_(workload),
        tuned_(tuned),
        budget_(seconds),
        progress_(progress),
        timer_(workload, run.measure),
        builder_(run, *tuned.workload, run.layout, workload) {}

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

  double behind(const Entrant& entrant) const {
    return entrant.pace.seconds / field_.front().pace.seconds;
  }

  void rank_field() {
    field_.sort([](const Entrant& a, const Entrant& b) { return a.pace.seconds < b.pace.seconds; });
  }

  // Returns the entrant, unless it cannot run or is wrong.
  const Entrant* enter(const Candidate& candidate) {
    const std::string sweep = to_string(candidate.shape.given(), ",");
    progress_(tuned_.workload->label + ": trying " +
              variant_name(candidate.strategy->label, name_of(candidate.policy), sweep));
    try {
      Entrant entrant = builder_.build(*candidate.strategy, candidate.policy, candidate.shape);
      entrant.result.sweep = sweep;
      entrant.result.check = timer_.check(*entrant.strategy);
      ++tuned_.tried;
      if (entrant.result.wrong()) {
        tuned_.wrong.push_back(std::move(entrant.result));
        workload_.poison();
        return nullptr;
      }
      entrant.pace = timer_.find_pace(*entrant.strategy, entrant.period());
      if (field_.empty() || behind(entrant) < worth_reshaping)
        entrant.pace.seconds = timer_.estimate(*entrant.strategy, entrant.pace);
      const Entrant& entered = field_.emplace_back(std::move(entrant));
      rank_field();
      return &entered;
    } catch (const Unsupported& reason) {
      tuned_.reason = reason.what();
      return nullptr;
    }
  }

  // The last strategy goes first: by default that is `fused`, which is quick to try and hard to
  // beat. Returns the shapes that are worth trying next, nearest first.
  std::vector<Candidate> try_defaults() {
    for (auto strategy = case_.strategies.rbegin(); strategy != case_.strategies.rend();
         ++strategy) {
      for (auto policy = case_.policies.rbegin();
           policy != case_.policies.rend() && !stops_searching(); ++policy) {
        const Entrant* entrant = enter({&*strategy, *policy, {}});
        if (entrant != nullptr && behind(*entrant) > hopeless_strategy) break;
      }
    }
    std::vector<Candidate> next;
    const ShapeSweep& sweep = tuned_.workload->sweep;
    for (const Entrant& entrant : field_) {
      if (behind(entrant) > worth_reshaping) break;
      if (sweep.shapes[0].given().empty()) {
        const std::vector<Candidate> around = shapes_around(entrant);
        next.insert(next.end(), around.begin(), around.end());
      }
      for (const LaunchShape& shape :
           sweep.distinct(entrant.choice->has_instances(), entrant.policy))
        if (!shape.given().empty()) next.push_back({entrant.choice, entrant.policy, shape});
    }
    std::stable_sort(next.begin(), next.end(), [](const Candidate& a, const Candidate& b) {
      return a.distance < b.distance;
    });
    return next;
  }

  void drop_losers(std::size_t most = most_racers) {
    std::size_t kept = 0;
    field_.remove_if([&, leader = field_.front().pace.seconds](const Entrant& entrant) {
      return (++kept > most || entrant.pace.seconds > worth_racing * leader) &&
             &entrant != default_;
    });
  }

  // Interleaved rounds on new samples: at least `least`, and more until `share` of the budget.
  void sample(std::vector<Entrant*> entrants, int least, int most, double share) {
    for (Entrant* entrant : entrants) entrant->samples.clear();
    int rounds = 0;
    for (; rounds < least || (rounds < most && !past(share)); ++rounds) {
      random_.shuffle(entrants);
      for (Entrant* entrant : entrants)
        entrant->samples.push_back(timer_.sample(*entrant->strategy, entrant->pace));
    }
    for (Entrant* entrant : entrants) {
      entrant->conclude(rounds);
      entrant->pace.seconds = entrant->result.seconds().median;
    }
  }

  // Each heat halves the field, so the closest rivals get the most samples.
  void race() {
    constexpr int most_rounds = 60;
    drop_losers();
    const int heats = static_cast<int>(std::ceil(std::log2(field_.size())));
    for (int heat = 1; heat <= heats && field_.size() > 1 && !past(race_share); ++heat) {
      progress_(tuned_.workload->label + ": racing the best " + std::to_string(field_.size()));
      std::vector<Entrant*> racers;
      for (Entrant& entrant : field_) racers.push_back(&entrant);
      sample(racers, 1, most_rounds, search_share + (race_share - search_share) * heat / heats);
      rank_field();
      drop_losers(std::size_t{1} << (heats - heat));
    }
  }

  // A lucky run of samples made the winner, so only fresh ones can say what it gains.
  void conclude() {
    Entrant* winner = &field_.front();
    sample(winner == default_ ? std::vector{winner} : std::vector{winner, default_}, 2, 31, 1);
    winner->result.speedup = paired_speedup(default_->result.samples, winner->result.samples);
    if (winner->result.speedup->median < 1) winner = default_;
    tuned_.strategy = winner->choice;
    tuned_.policy = winner->policy;
    tuned_.shape = winner->shape;
    tuned_.winner = winner->result;
    tuned_.by_default = default_->result;
  }

  const Case& case_;
  Workload& workload_;
  Tuned& tuned_;
  double budget_;
  const Progress& progress_;
  Stopwatch spent_;
  Timer timer_;
  EntrantBuilder builder_;
  Random random_{1};
  std::list<Entrant> field_;  // the fastest first
  Entrant* default_ = nullptr;
};

}  // namespace

Tuning tune(const Case& run, double budget_seconds, const Progress& progress) {
  Tuning tuning{run, {}};
  const Stopwatch spent;
  try {
    for (const WorkloadChoice& choice : run.workloads) {
      const auto workloads_left =
          static_cast<double>(run.workloads.size() - tuning.workloads.size());
      Tuned& tuned = tuning.workloads.emplace_back();
      tuned.workload = &choice;
      try {
        const std::unique_ptr<Workload> workload = choice.recipe.create(run.layout);
        const double seconds = (budget_seconds - ranks::largest(spent.seconds())) / workloads_left;
        Tuner(run, *workload, tuned, seconds, progress).run();
      } catch (const Unsupported& reason) {
        tuned.reason = reason.what();
      }
    }
  } catch (const Interrupted& interruption) {
    tuning.interrupted_by = interruption.signal;
    tuning.workloads.back().reason = "interrupted";
  }
  return tuning;
}

}  // namespace partita
