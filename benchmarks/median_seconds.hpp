#pragma once

#include <algorithm>
#include <array>

#include "partita/support/stopwatch.hpp"

template <class Work>
double median_seconds(const Work& work) {
  std::array<double, 9> samples{};
  for (double& seconds : samples) {
    const partita::detail::Stopwatch stopwatch;
    work();
    seconds = stopwatch.seconds();
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}
