#include "partita/compare/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

constexpr double margin = 1.02;
constexpr double no_difference_margin = 1.05;
constexpr std::array<double, 5> t_by_freedom{0, 12.706, 4.303, 3.182, 2.776};

// How many of n sorted values can be dropped from each end while the median stays inside at 95%.
int values_to_drop(int n) {
  double tail = 0;
  for (int below = 0;; ++below) {
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(below + 1) - std::lgamma(n - below + 1) -
                     n * std::log(2.0));
    if (tail > 0.025) return below - 1;
  }
}

Interval student_interval(const std::vector<double>& values, double median) {
  const auto n = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += std::log(value) / n;
  double variance = 0;
  for (const double value : values) variance += std::pow(std::log(value) - mean, 2) / (n - 1);
  const double reach = t_by_freedom[values.size() - 1] * std::sqrt(variance / n);
  return {median, std::min(median, std::exp(mean - reach)),
          std::max(median, std::exp(mean + reach))};
}

}  // namespace

std::string spread_text(const std::vector<double>& values) {
  if (values.size() < 2) return "";
  const Interval interval = median_interval(values);
  return "-" + percent(1 - interval.low / interval.median) + " +" +
         percent(interval.high / interval.median - 1);
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Interval median_interval(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto n = static_cast<int>(values.size());
  const double median = median_of(values);
  if (n == 1) return {median, median, median};
  const int dropped = values_to_drop(n);
  if (dropped < 0) return student_interval(values, median);
  return {median, values[dropped], values[n - 1 - dropped]};
}

Interval paired_speedup(const std::vector<double>& baseline, const std::vector<double>& contender) {
  const auto rounds = static_cast<std::ptrdiff_t>(std::min(baseline.size(), contender.size()));
  std::vector<double> ratios(rounds);
  for (std::ptrdiff_t round = 0; round < rounds; ++round)
    ratios[round] = baseline[round] / contender[round];
  const Interval paired = median_interval(ratios);
  const double figure = median_of({baseline.begin(), baseline.begin() + rounds}) /
                        median_of({contender.begin(), contender.begin() + rounds});
  return {figure, std::min(paired.low, figure), std::max(paired.high, figure)};
}

bool is_clear_gain(const Interval& speedup) {
  return speedup.low > margin && speedup.median > no_difference_margin;
}

bool clearly_faster(const std::vector<double>& contender, const std::vector<double>& other) {
  return contender.size() > 1 && other.size() > 1 &&
         is_clear_gain(paired_speedup(other, contender));
}

bool about_as_fast(const std::vector<double>& contender, const std::vector<double>& other) {
  const Interval speedup = paired_speedup(other, contender);
  return std::min(contender.size(), other.size()) > 1 && speedup.low > 1 / no_difference_margin &&
         speedup.high < no_difference_margin;
}

bool inconclusive(const std::vector<double>& one, const std::vector<double>& other) {
  return !clearly_faster(one, other) && !clearly_faster(other, one) && !about_as_fast(one, other);
}

// The interval narrows with the root of the count, until it clears one margin or fits in the other.
int samples_to_settle(const std::vector<double>& one, const std::vector<double>& other) {
  constexpr double fewest = 6;  // for an interval that assumes no distribution
  const std::size_t count = std::min(one.size(), other.size());
  const Interval speedup = paired_speedup(other, one);
  const double centre = std::abs(std::log(speedup.median));
  const double room_to_tie = std::log(no_difference_margin) - centre;
  constexpr double finest = 0.01;  // a median this near 5% may as well end up on the other side
  const double wanted = room_to_tie < 0 ? centre - std::log(margin) : std::max(room_to_tie, finest);
  double reach = std::log(speedup.high / speedup.low) / 2;
  // Student's factor falls quickly with the first few samples; a median's settles at 1.25 x 1.96.
  if (count > 1 && count < t_by_freedom.size() + 1) reach *= 2.46 / t_by_freedom[count - 1];
  const double needed = static_cast<double>(count) * std::max(1.5, std::pow(reach / wanted, 2));
  return static_cast<int>(std::clamp(std::ceil(needed), fewest, 1e6));
}

}  // namespace partita::detail
