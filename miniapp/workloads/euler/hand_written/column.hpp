// A stage for a GPU thread. It marches along k, and carries the states and the flux of that axis in
// registers. Along i and j it finds both of its cell's fluxes itself, and so waits for no other.
#pragma once

#include "miniapp/workloads/euler/hand_written/stage.hpp"
#include "miniapp/workloads/euler/options.hpp"
#include "partita/detail/cells.hpp"

namespace partita::euler {

// `w` is the cell's own state.
template <int Axis>
KOKKOS_FORCEINLINE_FUNCTION State net_flux_along(const Stage& stage, int cell, const State& w) {
  const int stride = Axis == 0 ? 1 : stage.row;
  const auto neighbour = [&](int n) { return stage.primitive_at(cell + n * stride, Axis); };
  const State centre = turned_to(Axis, w);
  const State below = neighbour(-1);
  const State above = neighbour(1);
  const State slope = half_slope(below, centre, above);
  const State in = face_flux(below + half_slope(neighbour(-2), below, centre), centre - slope);
  const State out = face_flux(centre + slope, above - half_slope(centre, above, neighbour(2)));
  return turned_from(Axis, in - out);
}

KOKKOS_FORCEINLINE_FUNCTION State net_flux_in_plane(const Stage& stage, int cell, const State& w) {
  const State along_i = net_flux_along<0>(stage, cell, w);
  return stage.dimensions > 1 ? along_i + net_flux_along<1>(stage, cell, w) : along_i;
}

// What the turn for `cell` reads first, and the sectors that it writes. So few threads fit on a
// multiprocessor that they cannot hide the wait for main memory.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_for(const Stage& stage, int cell) {
  PARTITA_UNROLL
  for (int c = 0; c < components; ++c) {
    const int value = cell + c * stage.component;
    prefetch(stage.from + value + 2 * stage.plane);
    prefetch(stage.to + value);
  }
}

template <int Depth>
KOKKOS_FORCEINLINE_FUNCTION void take_stage(const Stage& stage, const Column<Depth>& column) {
  constexpr int along_k = 2;
  const double dt = *stage.dt;
  const int first = stage.offset(column.i, column.j, column.k);
  const auto at = [&](int k) { return stage.primitive_at(first + k * stage.plane, along_k); };

  // The turn for cell k finds the flux through its high face. That of cell -1 does nothing else.
  State w{};
  State above{};
  State high_side{};
  State flux_in{};
  const bool marches = stage.dimensions == 3;
  if (marches) {
    w = at(-1);
    above = at(0);
    high_side = w + half_slope(at(-2), w, above);
  } else {
    w = at(0);
  }
  PARTITA_KEEP_LOOP
  for (int k = marches ? -1 : 0; k < column.count; ++k) {
    const int cell = first + k * stage.plane;
    if (k + 1 < column.count) prefetch_for(stage, cell + stage.plane);
    const State centre = turned_from(along_k, w);
    State net_flux{};
    if (marches) {
      const State beyond = at(k + 2);
      const State slope = half_slope(w, above, beyond);
      const State flux_out = face_flux(high_side, above - slope);
      net_flux = turned_from(along_k, flux_in - flux_out);
      flux_in = flux_out;
      high_side = above + slope;
      w = above;
      above = beyond;
    }
    if (k >= 0) stage.advance(cell, dt, net_flux + net_flux_in_plane(stage, cell, centre));
  }
}

}  // namespace partita::euler
