// An ideal gas: linear reconstruction, and the local Lax-Friedrichs flux.
#pragma once

#include <partita/partita.hpp>

constexpr double adiabatic_index = 1.4, courant_number = 0.3;

using Field = partita::Pack<Kokkos::View<double****, Kokkos::LayoutLeft>>;
// Conserved (rho, rho v, E), primitive (rho, v, p), or a flux.
using State = Kokkos::Array<double, 5>;

// A loop here would keep a host's compiler from vectorising the loop over cells.
template <class Component>
KOKKOS_FORCEINLINE_FUNCTION State state_of(const Component& component) {
  return {{component(0), component(1), component(2), component(3), component(4)}};
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION State load(const View& view, int i, int j, int k) {
  return state_of([&](int c) { return view(i, j, k, c); });
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION void store(const State& state, const View& view, int i, int j, int k) {
  state_of([&](int c) { return view(i, j, k, c) = state[c]; });
}

KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return a < b ? b : a; }

KOKKOS_FORCEINLINE_FUNCTION State primitive(const State& u) {
  const double volume = 1 / u[0];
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
  return sqrt(adiabatic_index * w[4] / w[0]);
}

// The longest step that one cell allows.
KOKKOS_FORCEINLINE_FUNCTION double time_step(const State& w) {
  return courant_number / (larger(fabs(w[1]), larger(fabs(w[2]), fabs(w[3]))) + sound_speed(w));
}

// A cell's state at the face that it shares with `ahead`, with van Leer's limiter.
KOKKOS_FORCEINLINE_FUNCTION State at_face(const State& behind, const State& w, const State& ahead) {
  return state_of([&](int c) {
    const double l = w[c] - behind[c], r = ahead[c] - w[c];
    return w[c] + (l * r > 0 ? l * r / (l + r) : 0);
  });
}

// Two links of a chain.
struct FindPrimitives {
  partita::Temporary<double> w;

  KOKKOS_FUNCTION void operator()(partita::Tile b, int i, int j, int k,
                                  partita::Cell<double> u) const {
    store(primitive({{u[0], u[1], u[2], u[3], u[4]}}), w[b], i, j, k);
  }
};

template <int Axis>
struct FindFluxes {
  partita::Temporary<double> w, f;

  KOKKOS_FUNCTION void operator()(partita::Tile b, int i, int j, int k) const {
    constexpr int di = Axis == 0, dj = Axis == 1, dk = Axis == 2, v = 1 + Axis;
    const auto at = [&](int n) { return load(w[b], i + n * di, j + n * dj, k + n * dk); };
    const State l = at_face(at(-2), at(-1), at(0)), r = at_face(at(1), at(0), at(-1));
    const double speed = larger(fabs(l[v]) + sound_speed(l), fabs(r[v]) + sound_speed(r));
    const auto half = [&](const State& w, double sign, int c) {
      const double pressure_term = c == v ? w[4] : c == 4 ? w[4] * w[v] : 0;
      return 0.5 * (conserved(w)[c] * (w[v] + sign * speed) + pressure_term);
    };
    store(state_of([&](int c) { return half(l, 1, c) + half(r, -1, c); }), f[b], i, j, k);
  }
};

template <int Axis, class View>
KOKKOS_FORCEINLINE_FUNCTION double net_flux(const View& f, int i, int j, int k, int c) {
  return f(i, j, k, c) - f(i + (Axis == 0), j + (Axis == 1), k + (Axis == 2), c);
}
