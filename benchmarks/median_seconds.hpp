#pragma once

#include <algorithm>
#include <array>
#include <chrono>

template <class Work>
double median_seconds(const Work& work) {
  std::array<double, 9> samples{};
  for (double& seconds : samples) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}
