// Times a call beside one Kokkos kernel over a flat array.
#pragma once

#include <functional>

#include "benchmarks/launch_seconds.hpp"
#include "partita/partita.hpp"
#include "partita/tuned_kernels.hpp"

using Work = std::function<void()>;

struct Timing {
  double call;
  double flat;
};

// Their samples alternate, so that a noisy machine slows both alike.
inline Timing time_beside(const Work& call, const Work& flat) {
  constexpr int samples = 7;
  constexpr double sample_seconds = 2e-3;
  const auto times_for = [](const Work& work) {
    seconds_of_each(work, 1);
    return 1 + static_cast<int>(sample_seconds / seconds_of_each(work, 1));
  };
  const int call_times = times_for(call), flat_times = times_for(flat);
  std::vector<double> calls(samples), flats(samples);
  for (int n = 0; n < samples; ++n) {
    calls[n] = seconds_of_each(call, call_times);
    flats[n] = seconds_of_each(flat, flat_times);
  }
  return {partita::median_of(calls), partita::median_of(flats)};
}

template <class T>
Kokkos::View<T*> ones(std::int64_t count) {
  const Kokkos::View<T*> values("flat", count);
  Kokkos::deep_copy(values, 1);
  return values;
}

// It reads so many values, and writes as many.
template <class T>
Work flat_scaling(std::int64_t count) {
  const Kokkos::View<T*> from = ones<T>(count), to = ones<T>(count);
  const auto scale = KOKKOS_LAMBDA(std::int64_t n) { to(n) = 2 * from(n); };
  return [=] { Kokkos::parallel_for("flat", count, scale); };
}

// Kokkos' own sum adds one value after another, which leaves a host's vector units idle.
template <class T>
Work flat_sum(std::int64_t values) {
  constexpr int lanes = partita::on_gpu ? 1 : 16, run = partita::on_gpu ? 1 : 1024;
  const std::int64_t count = partita::ceil_div(values, run);
  const Kokkos::View<T*> from = ones<T>(count * run);
  const Kokkos::View<T> total("total");
  const auto add = KOKKOS_LAMBDA(std::int64_t n, T & sum) {
    T partials[lanes]{};
    for (int first = 0; first < run; first += lanes)
      for (int lane = 0; lane < lanes; ++lane) partials[lane] += from(n * run + first + lane);
    for (const T partial : partials) sum += partial;
  };
  return [=] { Kokkos::parallel_reduce("flat", count, add, total); };
}
