// An ideal gas: linear reconstruction, and the local Lax-Friedrichs flux.
#pragma once

#include <cmath>

#include "miniapp/backend/reciprocals.hpp"
#include "miniapp/workloads/euler/state.hpp"

namespace partita::euler {

constexpr double adiabatic_index = 1.4;
constexpr double courant_number = 0.3;

KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return a < b ? b : a; }

KOKKOS_FORCEINLINE_FUNCTION State primitive(const State& u) {
  const double volume = reciprocal(u[0]);
  const double kinetic = 0.5 * volume * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]);
  return {{u[0], u[1] * volume, u[2] * volume, u[3] * volume,
           (adiabatic_index - 1) * (u[4] - kinetic)}};
}

KOKKOS_FORCEINLINE_FUNCTION State conserved(const State& w) {
  const double kinetic = 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]);
  return {
      {w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3], w[4] * (1 / (adiabatic_index - 1)) + kinetic}};
}

KOKKOS_FORCEINLINE_FUNCTION double sound_speed(const State& w) {
  return root_of_quotient(adiabatic_index * w[4], w[0]);
}

// The longest step that one cell allows.
KOKKOS_FORCEINLINE_FUNCTION double time_step(const State& w, const CellSize& size) {
  const double sound = sound_speed(w);
  const auto rate = [&](int axis) { return (fabs(w[1 + axis]) + sound) * size.per_width[axis]; };
  return courant_number / larger(rate(0), larger(rate(1), rate(2)));
}

// From a cell's centre to its high face, with van Leer's limiter: l r / (l + r) where l and r have
// one sign, and otherwise 0. It has no branch, which rough flow would make a host mispredict.
struct HalfSlope {
  double numerator;
  double denominator;  // at least 1e-60 in size, so that a product of five is not 0

  KOKKOS_FORCEINLINE_FUNCTION HalfSlope(double l, double r)
      : numerator(l * r + fabs(l * r)), denominator(2 * (l + r) + copysign(1e-60, l + r)) {}
};

KOKKOS_FORCEINLINE_FUNCTION double half_slope(double l, double r) {
  const HalfSlope slope(l, r);
  return quotient(slope.numerator, slope.denominator);
}

KOKKOS_FORCEINLINE_FUNCTION State half_slope(const State& below, const State& w,
                                             const State& above) {
  const State l = w - below;
  const State r = above - w;
  return {{half_slope(l[0], r[0]), half_slope(l[1], r[1]), half_slope(l[2], r[2]),
           half_slope(l[3], r[3]), half_slope(l[4], r[4])}};
}

// Along the first velocity.
KOKKOS_FORCEINLINE_FUNCTION State flux(const State& w, const State& u) {
  return {{u[1], u[1] * w[1] + w[4], u[2] * w[1], u[3] * w[1], (u[4] + w[4]) * w[1]}};
}

// Across a face, along the first velocity, from the primitive states on its two sides.
KOKKOS_FORCEINLINE_FUNCTION State face_flux(const State& left, const State& right) {
  const State u_left = conserved(left);
  const State u_right = conserved(right);
  const State both = flux(left, u_left) + flux(right, u_right);
  const double speed =
      larger(fabs(left[1]) + sound_speed(left), fabs(right[1]) + sound_speed(right));
  return state_of([&](int c) { return 0.5 * (both[c] - speed * (u_right[c] - u_left[c])); });
}

// Through the low face of a cell along `axis`, whose velocity comes first. `w` holds primitives.
template <class View>
KOKKOS_FORCEINLINE_FUNCTION State flux_into(const View& w, int i, int j, int k, int axis) {
  const int di = axis == 0 ? 1 : 0;
  const int dj = axis == 1 ? 1 : 0;
  const int dk = axis == 2 ? 1 : 0;
  const State far_below = load(w, i - 2 * di, j - 2 * dj, k - 2 * dk, axis);
  const State below = load(w, i - di, j - dj, k - dk, axis);
  const State above = load(w, i, j, k, axis);
  const State far_above = load(w, i + di, j + dj, k + dk, axis);
  return face_flux(below + half_slope(far_below, below, above),
                   above - half_slope(below, above, far_above));
}

// One of Heun's stages: `kept` is the share of the step's first value, 0 and then 1/2.
KOKKOS_FORCEINLINE_FUNCTION double advanced(double first, double kept, double value,
                                            double change) {
  return kept * first + (1 - kept) * (value + change);
}

}  // namespace partita::euler
