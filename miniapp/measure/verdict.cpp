#include "miniapp/measure/verdict.hpp"

#include <fmt/format.h>

#include <cmath>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/plain_verdict.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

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
  Leaders(const Comparison& comparison, const ResultFilter& wanted)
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
  Leaders offered(comparison,
                  [&](const Result& result) { return result.kernel == kernel && can_win(result); });
  if (offered.best != nullptr) return offered;
  return {comparison, [&](const Result& result) { return result.kernel == kernel; }};
}

std::string detail_of(const Comparison& comparison) {
  const Contenders found(comparison);
  const auto named = [](const Result* result) {
    return Timed{full_name(result->name(), result->kernel), result->samples};
  };
  const Result* library =
      found.library != nullptr ? found.library : fastest(comparison.results, &Result::is_strategy);
  if (library == nullptr) return "";
  CloseRivals close;
  for (const Result& other : comparison.results)
    if (other.timed() && other.kernel == library->kernel && &other != library &&
        &other != found.usual && !clearly_faster(other.samples, library->samples))
      close.consider(named(&other), library->samples);
  const bool has_rival = found.usual != nullptr && found.usual != library;
  return (has_rival ? headline(named(library), named(found.usual)) : named(library).name) +
         (library->samples.size() > 1 ? close.text() : "");
}

Verdict verdict_of(const Comparison& comparison) {
  Verdict verdict{Leaders(comparison, &Result::is_strategy).winner(),
                  leaders_of(comparison, KernelKind::lambda).winner(),
                  leaders_of(comparison, KernelKind::tuned).winner(), "", detail_of(comparison)};
  std::ptrdiff_t wrong = 0;
  std::ptrdiff_t checked = 0;
  for (const Result* result : comparison.all()) {
    if (result->wrong()) ++wrong;
    if (result->check) ++checked;
  }
  if (wrong > 0) verdict.text = fmt::format("WRONG ANSWER in {} of {} results. ", wrong, checked);
  if (const auto failed = std::count_if(comparison.skipped.begin(), comparison.skipped.end(),
                                        std::mem_fn(&Skipped::failed)))
    verdict.text += fmt::format("{} FAILED. ", failed);
  verdict.text += plain_verdict(comparison);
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

bool can_win(const Result& result) {
  return result.kernel == KernelKind::tuned || is_in_library(result);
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
