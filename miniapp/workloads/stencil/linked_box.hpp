// A box with no ghost cells. Tables say where the neighbours beyond its faces really are.
#pragma once

#include "miniapp/workloads/stencil/update.hpp"

namespace partita {

// Where a column of neighbours lies: its distance from where it would be if the box went on, and
// its stride along k. Being relative, the same links serve both buffers and all components, and
// boxes in like surroundings share one table.
struct Link {
  static constexpr int step_bits = 27;
  static constexpr int no_step = (1 << step_bits) - 1;
  static constexpr std::int64_t most_shift = std::int64_t{1} << (63 - step_bits);

  std::int64_t bits = no_step;  // by default, no box holds the neighbours and they are 0

  static Link to(std::int64_t shift, std::int64_t step) { return {shift * (no_step + 1) + step}; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t shift() const { return bits >> step_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int step() const { return static_cast<int>(bits & no_step); }
};

// A slab of a box, cut along k so that each column on its sides has its neighbours in one box.
// Tables list the layer next to the face first.
struct LinkedBox {
  const Link* sides;  // for each layer: the low and high i faces, by j; then the j faces, by i
  const Link* below;  // for each layer, by j and i
  const Link* above;
  const double* zero;
  int row;
  int plane;
  int length;
  int rows;
  int k_first;  // of the whole box, counted from this slab
  int k_end;

  KOKKOS_FORCEINLINE_FUNCTION int side_links() const {
    return 2 * rows + (row != 0 ? 2 * length : 0);
  }

  // Null if the neighbour is in this box.
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION const Link* link(const Site& site, int distance) const {
    const bool low = distance < 0;
    const int index = (Axis == 0 ? site.i : Axis == 1 ? site.j : site.k) + distance;
    const int layer = low ? (Axis == 2 ? k_first : 0) - 1 - index
                          : index - (Axis == 0   ? length
                                     : Axis == 1 ? rows
                                                 : k_end);
    if (layer < 0 || (Axis == 1 && row == 0)) return nullptr;
    if (Axis == 0) return sides + layer * side_links() + (low ? 0 : rows) + site.j;
    if (Axis == 1) return sides + layer * side_links() + 2 * rows + (low ? 0 : length) + site.i;
    return (low ? below : above) + (layer * rows + site.j) * length + site.i;
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION Strand follow(Link found, const Site& site,
                                            const double* in_line) const {
    const std::int64_t drift = Axis == 2 ? 0 : std::int64_t{site.k} * (found.step() - plane);
    return found.step() == Link::no_step ? Strand{zero, 0}
                                         : Strand{in_line + found.shift() + drift, found.step()};
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION Strand neighbour(const Site& site, int distance) const {
    const Strand in_line = GhostedBox{row, plane}.neighbour<Axis>(site, distance);
    const Link* found = link<Axis>(site, distance);
    if constexpr (on_gpu)  // selects instead of branching, so that all loads stay in one block
      return follow<Axis>(found != nullptr ? *found : Link{plane}, site, in_line.at);
    else
      return found != nullptr ? follow<Axis>(*found, site, in_line.at) : in_line;
  }

  // Gathers into `buffer` only if the row's neighbours are not one row of one box.
  template <int Axis>
  const double* neighbour_row(const Site& site, int distance, int count, double* buffer) const {
    const double* in_line = GhostedBox{row, plane}.neighbour<Axis>(site, distance).at;
    const Link* links = link<Axis>(site, distance);
    if (links == nullptr) return in_line;
    std::int64_t differences = 0;
    for (int n = 0; n < count; ++n) differences |= links[n].bits ^ links[0].bits;
    if (differences == 0 && links[0].step() != Link::no_step)
      return follow<Axis>(links[0], site, in_line).at;
    for (int n = 0; n < count; ++n) buffer[n] = *follow<Axis>(links[n], site, in_line + n).at;
    return buffer;
  }

  std::pair<int, int> within_row(int first, int last, int distance) const {
    const int inner_first = std::clamp(distance, first, last);
    return {inner_first, std::clamp(length - distance, inner_first, last)};
  }
};

}  // namespace partita
