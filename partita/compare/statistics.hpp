#pragma once

#include <string>
#include <vector>

namespace partita::detail {

// A median and its 95% confidence interval.
struct Interval {
  double median;
  double low;
  double high;
};

// "-3% +5%", or nothing for a single value.
std::string spread_text(const std::vector<double>& values);

double median_of(std::vector<double> values);

// From six values on, the interval is two order statistics and assumes no distribution. Fewer
// cannot give 95% that way, so it is then Student's interval of the logarithms. One value has no
// interval: both bounds are that value. Values must be positive.
Interval median_interval(std::vector<double> values);

// How many times as fast `contender` is, in the rounds that both had. The figure is the ratio of
// their medians, so that it agrees with the times beside it. The interval is that of the ratios
// within each round, which cancel drift, and is widened to hold the figure.
Interval paired_speedup(const std::vector<double>& baseline, const std::vector<double>& contender);

// Whether the paired interval lies wholly beyond 2%, and its median beyond 5%. A smaller gain may
// hold for all the rounds of one run, and be a loss in the next, whose threads may sit on other
// cores.
bool is_clear_gain(const Interval& speedup);
bool clearly_faster(const std::vector<double>& contender, const std::vector<double>& other);

// Whether the paired interval lies wholly within 5%, either way.
bool about_as_fast(const std::vector<double>& contender, const std::vector<double>& other);

// Whether neither is clearly faster, and yet they are not about as fast.
bool inconclusive(const std::vector<double>& one, const std::vector<double>& other);

// An estimate of the rounds after which the two would no longer be inconclusive.
int samples_to_settle(const std::vector<double>& one, const std::vector<double>& other);

}  // namespace partita::detail
