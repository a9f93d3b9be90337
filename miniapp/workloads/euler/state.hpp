// A cell's five components as one value.
#pragma once

#include <Kokkos_Macros.hpp>

namespace partita::euler {

// Conserved (rho, rho v, E), primitive (rho, v, p), or a flux or a slope of those.
struct State {
  double q[5];

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int c) const { return q[c]; }
};

// How many cells fit along each axis of a cell of level 0, or 0 along an axis that the mesh lacks.
struct CellSize {
  double per_width[3];
};

// Components are written out and calls are inlined by force, since a loop or a call would keep a
// host's compiler from vectorising the loop over cells.
template <class Component>
KOKKOS_FORCEINLINE_FUNCTION State state_of(const Component& component) {
  return {{component(0), component(1), component(2), component(3), component(4)}};
}

KOKKOS_FORCEINLINE_FUNCTION State operator+(const State& a, const State& b) {
  return state_of([&](int c) { return a[c] + b[c]; });
}

KOKKOS_FORCEINLINE_FUNCTION State operator-(const State& a, const State& b) {
  return state_of([&](int c) { return a[c] - b[c]; });
}

// Where component c is stored, if the velocity along `axis` is to come first.
KOKKOS_FORCEINLINE_FUNCTION constexpr int component_along(int axis, int c) {
  return c == 0 || c == 4 ? c : c + axis > 3 ? c + axis - 3 : c + axis;
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION State load(const View& view, int i, int j, int k, int axis = 0) {
  return {{view(i, j, k, 0), view(i, j, k, component_along(axis, 1)),
           view(i, j, k, component_along(axis, 2)), view(i, j, k, component_along(axis, 3)),
           view(i, j, k, 4)}};
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION void store(const State& state, const View& view, int i, int j, int k,
                                       int axis = 0) {
  view(i, j, k, 0) = state[0];
  view(i, j, k, component_along(axis, 1)) = state[1];
  view(i, j, k, component_along(axis, 2)) = state[2];
  view(i, j, k, component_along(axis, 3)) = state[3];
  view(i, j, k, 4) = state[4];
}

}  // namespace partita::euler
