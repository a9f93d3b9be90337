#pragma once

#include "benchmarks/median_seconds.hpp"
#include "partita/tuned_kernels.hpp"

// The median of launches that do not wait.
template <class Step>
double step_seconds(const Step& step) {
  constexpr int steps = partita::on_gpu ? 20 : 2;  // in a sample, to outweigh its fence
  return median_seconds([&] {
           for (int n = 0; n < steps; ++n) step();
           Kokkos::fence();
         }) /
         steps;
}
