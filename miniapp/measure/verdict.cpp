#include "miniapp/measure/verdict.hpp"

#include <fmt/format.h>

#include <cmath>

#include "miniapp/support/units.hpp"

namespace partita {
namespace {

Timed timed(const Result& result) { return {result.name(), result.samples}; }

const Result* box_loop_of(const Comparison& comparison, KernelKind kernel) {
  return fastest(comparison.references, [&](const Result& result) {
    return result.kind == Result::Kind::box_loop && result.kernel == kernel;
  });
}

void compare_with(const Result& baseline, Result& result) {
  result.baseline = baseline.id;
  if (!result.timed() || !result.check) return;
  result.speedup = paired_speedup(baseline.samples, result.samples);
  if (!result.is_strategy() || inconclusive(result.samples, baseline.samples)) return;
  result.pays_off = clearly_faster(result.samples, baseline.samples) ? PayOff::yes : PayOff::never;
  if (result.pays_off == PayOff::never) return;
  const auto steps_at = [&](double speedup) {
    const double saved = baseline.seconds().median * (1 - 1 / speedup);
    return std::max(1.0, std::ceil((result.setup_seconds - baseline.setup_seconds) / saved));
  };
  const Interval speedup = *result.speedup;
  result.break_even = {steps_at(speedup.median), steps_at(speedup.high), steps_at(speedup.low)};
}

// The fastest of the results that pass the filter, and the others.
struct Leaders {
  Leaders(const Comparison& comparison, const std::function<bool(const Result&)>& wanted)
      : best(fastest(comparison.results, wanted)) {
    for (const Result& result : comparison.results)
      if (result.timed() && wanted(result) && &result != best) others.push_back(&result);
  }

  Winner winner() const {
    Winner found{{}, best != nullptr ? best->id : ""};
    for (const Result* other : others) found.consider({other->id, other->samples}, best->samples);
    return found;
  }

  const Result* best;
  std::vector<const Result*> others;
};

Leaders leaders_of(const Comparison& comparison, KernelKind kernel) {
  const bool on_host = box_loop_of(comparison, kernel) != nullptr;
  Leaders offered(comparison, [&](const Result& result) {
    return result.kernel == kernel && can_win(result, on_host);
  });
  if (offered.best != nullptr) return offered;
  return {comparison, [&](const Result& result) { return result.kernel == kernel; }};
}

// The gain is over what users run today: on a host, that is no fork and join for each box.
std::string gain_of(const Leaders& leaders, const Comparison& comparison) {
  const Result& best = *leaders.best;
  if (const Result* box_loop = box_loop_of(comparison, best.kernel))
    return headline(timed(best), {box_loop_in_words, box_loop->samples});
  const Result* baseline = comparison.baseline(best.kernel);
  if (baseline != nullptr && baseline != &best) return headline(timed(best), timed(*baseline));
  const auto any_rival = [&](const auto& stands) {
    return std::any_of(leaders.others.begin(), leaders.others.end(), [&](const Result* other) {
      return other->label != best.label && stands(other->samples, best.samples);
    });
  };
  if (any_rival(inconclusive))
    return "inconclusive: " + best.name() + " had the lowest time" +
           (best.samples.size() > 1 ? "" : " in one sample, and a verdict needs about 6");
  return baseline != nullptr && any_rival(about_as_fast)
             ? "no difference beyond 5%: nothing beats " + best.name()
             : best.name() + " is fastest";
}

std::string describe(const Leaders& leaders, const Comparison& comparison) {
  const Result& best = *leaders.best;
  CloseRivals close;
  for (const Result* other : leaders.others) close.consider(timed(*other), best.samples);
  std::string text = gain_of(leaders, comparison) + (best.samples.size() > 1 ? close.text() : "");
  const Result* usual = fastest(comparison.results, [&](const Result& result) {
    return result.kernel == best.kernel && result.pattern &&
           is_usual_single_launch(*result.pattern);
  });
  if (usual != nullptr && usual != &best && box_loop_of(comparison, best.kernel) == nullptr)
    text += beside_usual_pattern(timed(*usual), best.samples);
  return text;
}

std::string what_tuning_adds(const Result& tuned, const Result& lambda, bool is_chain) {
  if (is_chain)
    return fmt::format(". As a chain, {} is {}", tuned.name(),
                       gain_over({"a launch for each lambda", lambda.samples}, tuned.samples));
  const char* opening = tuned.samples.size() < 2 ? "Hand-tuned,"
                        : clearly_faster(tuned.samples, lambda.samples)
                            ? "Hand-tuning adds to that:"
                            : "Hand-tuning shows no clear gain:";
  return fmt::format(". {} {} is {}", opening, tuned.name(),
                     gain_over({"the lambda", lambda.samples}, tuned.samples));
}

Verdict verdict_of(const Comparison& comparison) {
  const Leaders lambda = leaders_of(comparison, KernelKind::lambda);
  const Leaders tuned = leaders_of(comparison, KernelKind::tuned);
  Verdict verdict{Leaders(comparison, [](const Result&) { return true; }).winner(), lambda.winner(),
                  tuned.winner(), ""};
  const auto wrong = std::count_if(comparison.results.begin(), comparison.results.end(),
                                   std::mem_fn(&Result::wrong));
  if (wrong > 0)
    verdict.text =
        fmt::format("WRONG ANSWER in {} of {} results; ", wrong, comparison.results.size());
  if (const auto failed = std::count_if(comparison.skipped.begin(), comparison.skipped.end(),
                                        std::mem_fn(&Skipped::failed)))
    verdict.text += fmt::format("{} FAILED; ", failed);
  if (lambda.best == nullptr) {
    verdict.text += tuned.best != nullptr ? describe(tuned, comparison) : "nothing was timed";
    return verdict;
  }
  verdict.text += "as a lambda, " + describe(lambda, comparison);
  if (tuned.best != nullptr)
    verdict.text += what_tuning_adds(*tuned.best, *lambda.best,
                                     comparison.workload->recipe.chain == KernelKind::tuned);
  return verdict;
}

// What a result would take if it only launched, and if it only moved its data; 0 where unknown.
std::pair<double, double> launching_and_moving(const Result& result, const Comparison& comparison) {
  return {
      comparison.empty_launch()->seconds().median *
          static_cast<double>(result.description.launches),
      comparison.limit_bandwidth > 0 ? comparison.traits.bytes / comparison.limit_bandwidth : 0};
}

constexpr const char* own_work = "its own work";

}  // namespace

bool can_win(const Result& result, bool on_host) {
  const std::optional<Pattern>& pattern = result.pattern;
  return result.kernel == KernelKind::tuned ||
         (pattern && !(on_host && (pattern == Pattern::instances || pattern == Pattern::graph)));
}

void judge(Comparison& comparison) {
  for (Result& result : comparison.results) {
    if (const Result* baseline = comparison.baseline(result.kernel))
      compare_with(*baseline, result);
    const Result* box_loop = box_loop_of(comparison, result.kernel);
    if (result.timed() && box_loop != nullptr)
      result.over_box_loop = paired_speedup(box_loop->samples, result.samples);
  }
  for (Result& reference : comparison.references) {
    const Result* own = comparison.baseline(reference.kernel);
    if (const Result* baseline = own != nullptr ? own : comparison.baseline(KernelKind::lambda))
      compare_with(*baseline, reference);
    if (reference.timed())
      comparison.limit_bandwidth = std::max(comparison.limit_bandwidth,
                                            reference.yardstick_bytes / reference.seconds().median);
  }
  comparison.verdict = verdict_of(comparison);
}

std::string bound_of(const Result& result, const Comparison& comparison) {
  if (!result.timed() || !result.check || comparison.empty_launch() == nullptr) return "";
  const auto [launching, moving] = launching_and_moving(result, comparison);
  if (launching + moving < result.seconds().median / 2) return own_work;
  return launching > moving ? "launches" : "memory";
}

std::string what_bounds(const Comparison& comparison) {
  const Result* baseline = comparison.baseline();
  if (baseline == nullptr || comparison.empty_launch() == nullptr) return "";
  const auto [launching, moving] = launching_and_moving(*baseline, comparison);
  std::string text = fmt::format("of the baseline's {}, empty launches would take {}",
                                 as_seconds(baseline->seconds().median), as_seconds(launching));
  if (moving == 0) return text;
  const std::string bound = bound_of(*baseline, comparison);
  return fmt::format("{} and the data {}: {}", text, as_seconds(moving),
                     bound == own_work ? "most of it is neither" : "it is bound more by " + bound);
}

}  // namespace partita
