// The time of launches that do not wait.
#pragma once

#include <vector>

#include "partita/benchmarking.hpp"
#include "partita/tuned_kernels.hpp"

// One sample, of so many launches in a row.
template <class Launch>
double seconds_of_each(const Launch& launch, int times) {
  Kokkos::fence();
  const partita::Stopwatch stopwatch;
  for (int n = 0; n < times; ++n) launch();
  Kokkos::fence();
  return stopwatch.seconds() / times;
}

// On a GPU, a sample takes many to outweigh its fence.
template <class Launch>
double median_of_each(const Launch& launch, int times_on_host = 2) {
  std::vector<double> samples(9);
  for (double& sample : samples)
    sample = seconds_of_each(launch, partita::on_gpu ? 20 : times_on_host);
  return partita::median_of(samples);
}
