// One stage on one box, for a kernel that keeps primitives and fluxes out of memory.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/workloads/euler/physics.hpp"

namespace partita::euler {

// Stands for a View whose only index is the component.
template <class T>
struct CellValues {
  T* first;
  int stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int /*i*/, int /*j*/, int /*k*/, int c) const {
    return first[c * stride];
  }
  KOKKOS_FORCEINLINE_FUNCTION State get(int axis = 0) const { return load(*this, 0, 0, 0, axis); }
  KOKKOS_FORCEINLINE_FUNCTION void set(const State& state, int axis = 0) const {
    store(state, *this, 0, 0, 0, axis);
  }
};

// The pointers are to a box's first own cell, in Views of one shape.
struct Stage {
  const double* first;  // the state at the step's start
  const double* from;
  double* to;
  const double* dt;
  double kept;
  int row;
  int plane;
  int component;  // strides
  int dimensions;

  KOKKOS_FORCEINLINE_FUNCTION int offset(int i, int j, int k) const {
    return i + j * row + k * plane;
  }

  // With the velocity along `axis` first.
  KOKKOS_FORCEINLINE_FUNCTION State primitive_at(int cell, int axis = 0) const {
    return primitive(CellValues<const double>{from + cell, component}.get(axis));
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(int cell, double step, const State& net_flux) const {
    const State start = CellValues<const double>{first + cell, component}.get();
    const State u = CellValues<const double>{from + cell, component}.get();
    CellValues<double>{to + cell, component}.set(
        state_of([&](int c) { return advanced(start[c], kept, u[c], step * net_flux[c]); }));
  }
};

// The same state with the velocity along `axis` first, and back again.
KOKKOS_FORCEINLINE_FUNCTION State turned_to(int axis, const State& state) {
  return state_of([&](int c) { return state[component_along(axis, c)]; });
}

KOKKOS_FORCEINLINE_FUNCTION State turned_from(int axis, const State& state) {
  return turned_to((3 - axis) % 3, state);
}

}  // namespace partita::euler
