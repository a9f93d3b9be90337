#include "miniapp/measure/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "miniapp/units.hpp"

namespace partita {
namespace {

std::string gain(const Interval& speedup, const std::string& other) {
  return fmt::format("{} times as fast as {} ({} to {})", three_digits(speedup.median), other,
                     three_digits(speedup.low), three_digits(speedup.high));
}

void compare_with(const Result& baseline, Result& result) {
  result.speedup = paired_speedup(baseline.samples, result.samples);
  const double saved = baseline.seconds().median - result.seconds().median;
  if (saved > 0 && clearly_faster(result.samples, baseline.samples))
    result.break_even_steps =
        std::max(1.0, std::ceil((result.setup_seconds - baseline.setup_seconds) / saved));
}

std::string headline(const Result& best, const Result* baseline,
                     const std::vector<const Result*>& tied) {
  const auto other_strategy = [&](const Result* result) { return result->label != best.label; };
  const auto rival = std::find_if(tied.begin(), tied.end(), other_strategy);
  if (best.samples.size() < 2)
    return best.name() + " was fastest, but one sample cannot show a difference";
  if (baseline == nullptr) return best.name() + " is fastest";
  if (baseline == &best)
    return rival == tied.end() ? best.name() + " is fastest"
                               : "no difference: nothing beats " + best.name();
  if (!clearly_faster(best.samples, baseline->samples))
    return fmt::format("no difference: {} is {}", best.name(),
                       gain(*best.speedup, baseline->name()));
  return fmt::format("{} wins, {}", best.name(), gain(*best.speedup, baseline->name()));
}

Verdict verdict_of(const Comparison& comparison, const Result* baseline, const Result* box_loop) {
  const Result* best = fastest(comparison.results, [](const Result&) { return true; });
  const auto wrong = std::count_if(comparison.results.begin(), comparison.results.end(),
                                   std::mem_fn(&Result::wrong));
  const std::string warning = wrong > 0 ? fmt::format("WRONG ANSWER in {} of {} results; ", wrong,
                                                      comparison.results.size())
                                        : "";
  if (best == nullptr) return {"", {}, warning + "nothing was timed"};

  Verdict verdict{best->id, {}, {}};
  std::vector<const Result*> tied;
  std::vector<std::string> names;
  for (const Result& result : comparison.results) {
    if (&result == best || !result.timed() || clearly_faster(best->samples, result.samples))
      continue;
    tied.push_back(&result);
    verdict.tied.push_back(result.id);
    names.push_back(result.name());
  }
  verdict.text = warning + headline(*best, baseline, tied);
  constexpr std::size_t most_named = 3;
  if (names.size() > most_named)
    verdict.text += fmt::format("; tied with {} others", names.size());
  else if (!names.empty())
    verdict.text += fmt::format("; tied with {}", fmt::join(names, ", "));

  if (box_loop == nullptr) return verdict;
  if (clearly_faster(best->samples, box_loop->samples))
    verdict.text += "; " + gain(*best->over_box_loop, "one loop over whole boxes");
  else
    verdict.text += "; no faster than one loop over whole boxes";
  return verdict;
}

}  // namespace

void judge(Comparison& comparison) {
  const Result* baseline = fastest(
      comparison.results, [](const Result& result) { return result.strategy == "separate"; });
  const Result* box_loop = fastest(
      comparison.references, [](const Result& result) { return result.label == box_loop_name; });
  if (baseline != nullptr) comparison.baseline = baseline->id;

  for (Result& result : comparison.results) {
    if (result.timed() && baseline != nullptr) compare_with(*baseline, result);
    if (result.timed() && box_loop != nullptr)
      result.over_box_loop = paired_speedup(box_loop->samples, result.samples);
  }
  for (Result& reference : comparison.references) {
    if (!reference.timed()) continue;
    if (reference.check && baseline != nullptr)
      reference.speedup = paired_speedup(baseline->samples, reference.samples);
    comparison.limit_bandwidth = std::max(comparison.limit_bandwidth,
                                          reference.yardstick_bytes / reference.seconds().median);
  }
  comparison.verdict = verdict_of(comparison, baseline, box_loop);
}

std::string what_bounds(const Comparison& comparison) {
  const Result* baseline = comparison.find(comparison.baseline);
  const Result* empty = comparison.reference(empty_launch_name);
  if (baseline == nullptr || empty == nullptr || !empty->timed()) return "";
  const double launching =
      empty->seconds().median * static_cast<double>(baseline->description.launches);
  std::string text = fmt::format("of the baseline's {}, empty launches would take {}",
                                 as_seconds(baseline->seconds().median), as_seconds(launching));
  if (comparison.limit_bandwidth == 0) return text;
  const double moving = comparison.traits.bytes / comparison.limit_bandwidth;
  text += fmt::format(" and the data {}: ", as_seconds(moving));
  if (launching + moving < baseline->seconds().median / 2) return text + "most of it is neither";
  return text + "it is bound more by " + (launching > moving ? "launches" : "memory");
}

}  // namespace partita
