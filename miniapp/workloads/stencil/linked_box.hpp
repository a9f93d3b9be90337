// A box with no ghost cells. It is cut into slabs along k, so that each column on a slab's face has
// just one neighbouring box. A link holds the distance from the column to that neighbour, and slabs
// with equal links share one table.
#pragma once

#include "miniapp/workloads/stencil/ghosted_box.hpp"

namespace partita {

// Where a column of neighbours lies: its distance from where it would be if the box went on, and
// its stride along k. Being relative, the same links serve both buffers and all components, and
// boxes in like surroundings share one table. Where no box is, a link leads to the field's zero.
struct Link {
  static constexpr int step_bits = 27;
  static constexpr int step_limit = 1 << step_bits;
  static constexpr std::int64_t most_shift = std::int64_t{1} << (63 - step_bits);

  std::int64_t bits = 0;

  static Link to(std::int64_t shift, std::int64_t step) { return {shift * step_limit + step}; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t shift() const { return bits >> step_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int step() const { return static_cast<int>(bits & (step_limit - 1)); }
};

// A slab of a box, cut along k so that each column on its sides has its neighbours in one box.
// Tables list the layer next to the face first.
struct LinkedBox {
  static constexpr int depth = 16;  // cells for a GPU thread: enough to repay following its links
  static constexpr bool has_ghosts = false;

  // First a link that stays inside the box. Then for each layer: the low and high i faces, by j,
  // and the j faces, by i.
  const Link* sides;
  const Link* below;  // for each layer, by j and i
  const Link* above;
  int row;
  int plane;
  int length;
  int rows;
  int k_first;  // of the whole box, counted from this slab
  int k_end;

  KOKKOS_FORCEINLINE_FUNCTION int side_links() const {
    return 2 * rows + (row != 0 ? 2 * length : 0);
  }

  // `sides` if the neighbour is in this box.
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION const Link* link(const Site& site, int distance) const {
    const bool low = distance < 0;
    const int index = (Axis == 0 ? site.i : Axis == 1 ? site.j : site.k) + distance;
    const int layer = low ? (Axis == 2 ? k_first : 0) - 1 - index
                          : index - (Axis == 0   ? length
                                     : Axis == 1 ? rows
                                                 : k_end);
    const bool inside = layer < 0 || (Axis == 1 && row == 0);
    const int place = Axis == 0 ? 1 + layer * side_links() + (low ? 0 : rows) + site.j
                      : Axis == 1
                          ? 1 + layer * side_links() + 2 * rows + (low ? 0 : length) + site.i
                          : (layer * rows + site.j) * length + site.i;
    return (Axis != 2 || inside ? sides : low ? below : above) + (inside ? 0 : place);
  }

  // A GPU follows a link even inside the box: with no branch, all six are loaded at once.
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION StridedPointer<const double> neighbour(const Site& site,
                                                                     int distance) const {
    const double* in_line = &GhostedBox{row, plane}.neighbour<Axis>(site, distance)[0];
    const Link found = *link<Axis>(site, distance);
    const std::int64_t drift = Axis == 2 ? 0 : std::int64_t{site.k} * (found.step() - plane);
    return {in_line + found.shift() + drift, found.step()};
  }
};

}  // namespace partita
