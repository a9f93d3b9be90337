#include "partita/compare/verdict.hpp"

#include <algorithm>

#include "partita/compare/statistics.hpp"
#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

std::string few_or_counted(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 3;
  if (names.size() > most_named) return std::to_string(names.size()) + " others";
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

}  // namespace

std::string gain_over(const Timed& other, const std::vector<double>& samples) {
  const Interval speedup = paired_speedup(other.samples, samples);
  const std::string interval =
      samples.size() < 2 ? "one sample"
                         : three_digits(speedup.low) + " to " + three_digits(speedup.high);
  return three_digits(speedup.median) + " times as fast as " + other.name + " (" + interval + ")";
}

std::string headline(const Timed& best, const Timed& baseline) {
  const std::string gain = gain_over(baseline, best.samples);
  if (clearly_faster(best.samples, baseline.samples)) return best.name + " wins, " + gain;
  const std::string finding = best.name + " is " + gain;
  if (clearly_faster(baseline.samples, best.samples)) return "no gain: " + finding;
  if (about_as_fast(best.samples, baseline.samples)) return "no difference beyond 5%: " + finding;
  return "inconclusive: " + finding;
}

std::string beside_usual_pattern(const Timed& usual, const std::vector<double>& samples) {
  return "; " + gain_over(usual, samples) + ", the best of the usual single launches";
}

void CloseRivals::consider(const Timed& rival, const std::vector<double>& fastest) {
  if (clearly_faster(fastest, rival.samples)) return;
  if (about_as_fast(fastest, rival.samples)) {
    tied.push_back(rival.name);
    return;
  }
  inconclusive.push_back(rival.name);
  samples_to_settle =
      std::max(samples_to_settle, detail::samples_to_settle(fastest, rival.samples));
}

std::string CloseRivals::text() const {
  std::string text = tied.empty() ? "" : "; tied within 5% with " + few_or_counted(tied);
  if (!inconclusive.empty()) text += "; inconclusive against " + few_or_counted(inconclusive);
  return text;
}

}  // namespace partita::detail
