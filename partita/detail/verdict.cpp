#include "partita/detail/verdict.hpp"

#include "partita/detail/statistics.hpp"
#include "partita/detail/text.hpp"

namespace partita::detail {

std::string gain_over(const Timed& other, const std::vector<double>& samples) {
  const Interval speedup = paired_speedup(other.samples, samples);
  return three_digits(speedup.median) + " times as fast as " + other.name + " (" +
         three_digits(speedup.low) + " to " + three_digits(speedup.high) + ")";
}

std::string headline(const Timed& best, const Timed& baseline) {
  if (best.samples.size() < 2)
    return best.name + " was fastest, but one sample cannot show a difference";
  const std::string gain = gain_over(baseline, best.samples);
  if (clearly_faster(best.samples, baseline.samples)) return best.name + " wins, " + gain;
  const char* opening = clearly_faster(baseline.samples, best.samples)  ? "no gain: "
                        : about_as_fast(best.samples, baseline.samples) ? "no difference: "
                                                                        : "inconclusive: ";
  return opening + best.name + " is " + gain;
}

std::string beside_usual_pattern(const Timed& usual, const std::vector<double>& samples) {
  return "; " + gain_over(usual, samples) + ", the best of the usual single launches";
}

std::string tied_with(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 3;
  if (names.size() > most_named) return "; tied with " + std::to_string(names.size()) + " others";
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "; tied with " : ", ") + name;
  return text;
}

}  // namespace partita::detail
