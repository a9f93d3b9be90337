// u' = u + (sum of the neighbours - their number x u) / 8r, for any way of finding the neighbours.
//
// Kernels see three axes: i, which is contiguous; j; and k, along which GPU threads march. A 2-D
// box is (i, k). A missing axis has stride 0, so its "neighbours" are the cell itself and cancel
// out.
#pragma once

#include "miniapp/launch/cuts.hpp"
#include "miniapp/workloads/stencil/options.hpp"

#ifndef STENCIL_DEPTH
#define STENCIL_DEPTH 8
#define STENCIL_RESIDENT 1024
#endif

namespace partita {

// Values at successive k: at[0], at[step], ...
struct Strand {
  const double* at;
  int step;
};

struct Site {
  const double* cell;
  int i, j, k;
};

// Neighbours beyond a face are ghost cells of the same block.
struct GhostedBox {
  int row;
  int plane;

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION Strand neighbour(const Site& site, int distance) const {
    return {site.cell + distance * (Axis == 0 ? 1 : Axis == 1 ? row : plane), plane};
  }

  // The neighbours of `count` cells of a row, as one array.
  template <int Axis>
  const double* neighbour_row(const Site& site, int distance, int /*count*/,
                              double* /*buffer*/) const {
    return neighbour<Axis>(site, distance).at;
  }

  // The cells of [first, last) whose neighbours along i lie in the same row.
  static std::pair<int, int> within_row(int first, int last, int /*distance*/) {
    return {first, last};
  }
};

template <class Surroundings>
struct Update {
  using Cut = BoxCut<STENCIL_DEPTH, STENCIL_RESIDENT>;

  const double* from;
  double* to;
  std::int64_t component_stride;
  double weight;  // 1 / 8r
  Surroundings box;
  std::int8_t radius;
  std::int8_t components;
  std::int16_t multiply_adds;

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Column<Depth>& column) const {
    std::int64_t offset = offset_of(column.i, column.j, column.k);
    for (int c = 0; c < components; ++c, offset += component_stride)
      update_column<Depth>({from + offset, column.i, column.j, column.k}, column.count - 1,
                           to + offset);
  }

  void operator()(const Block& block) const {
    const Update local = *this;  // which no store can alias
    for (int c = 0; c < components; ++c)
      for (int k = block.lo[2]; k < block.end[2]; ++k)
        for (int j = block.lo[1]; j < block.end[1]; ++j)
          for (int i = block.lo[0]; i < block.end[0]; i += longest_row) {
            const std::int64_t offset = c * local.component_stride + local.offset_of(i, j, k);
            local.update_row({local.from + offset, i, j, k}, lesser(longest_row, block.end[0] - i),
                             local.to + offset);
          }
  }

  static constexpr int longest_row = 512;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int i, int j, int k) const {
    return i + std::int64_t{j} * box.row + std::int64_t{k} * box.plane;
  }

  KOKKOS_FORCEINLINE_FUNCTION double own_weight() const { return 1 - 6 * radius * weight; }

  // Cells past `last` repeat it, so that all loads are unconditional and go out together. The
  // column stays in registers, where each value serves as the neighbour of two more.
  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void update_column(const Site& base, int last, double* result) const {
    const auto site = [&](int n) {
      const int up = lesser(n, last);
      return Site{base.cell + up * box.plane, base.i, base.j, base.k + up};
    };
    double own[Depth];
    double sum[Depth];
    const auto add_sides = [&](int distance) {
      const Strand sides[] = {
          box.template neighbour<0>(base, -distance), box.template neighbour<0>(base, distance),
          box.template neighbour<1>(base, -distance), box.template neighbour<1>(base, distance)};
      PARTITA_UNROLL
      for (int n = 0; n < Depth; ++n) {
        PARTITA_UNROLL
        for (const Strand& side : sides) sum[n] += side.at[lesser(n, last) * side.step];
      }
    };

    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) own[n] = *site(n).cell;
    const double below = *box.template neighbour<2>(base, -1).at;
    const double above = *box.template neighbour<2>(site(last), 1).at;
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n)
      sum[n] = (n == 0 ? below : own[n - 1]) + (n >= last || n + 1 == Depth ? above : own[n + 1]);
    add_sides(1);
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) sum[n] = own_weight() * own[n] + weight * sum[n];

    for (int distance = 2; distance <= radius; ++distance) {
      PARTITA_UNROLL
      for (int n = 0; n < Depth; ++n) {
        own[n] = sum[n];
        sum[n] = *box.template neighbour<2>(site(n), -distance).at +
                 *box.template neighbour<2>(site(n), distance).at;
      }
      add_sides(distance);
      PARTITA_UNROLL
      for (int n = 0; n < Depth; ++n) sum[n] = own[n] + weight * sum[n];
    }
    for (int pass = 0; pass < multiply_adds; ++pass) {
      PARTITA_UNROLL
      for (double& value : sum) value = relax(value);
    }
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n)
      if (n <= last) result[n * box.plane] = sum[n];
  }

  // Each distance is one vectorised pass over a row that stays in L1.
  [[gnu::always_inline]] void update_row(const Site& start, int count, double* result) const {
    add_ring(start, count, 1, start.cell, own_weight(), result);
    for (int distance = 2; distance <= radius; ++distance)
      add_ring(start, count, distance, result, 1, result);
    for (int pass = 0; pass < multiply_adds; ++pass) {
      PARTITA_VECTORISE
      for (int n = 0; n < count; ++n) result[n] = relax(result[n]);
    }
  }

  // result = base_weight x base + weight x (the six neighbours at `distance`)
  [[gnu::always_inline]] void add_ring(const Site& start, int count, int distance,
                                       const double* base, double base_weight,
                                       double* result) const {
    double buffers[4][longest_row];
    const double* south = box.template neighbour_row<1>(start, -distance, count, buffers[0]);
    const double* north = box.template neighbour_row<1>(start, distance, count, buffers[1]);
    const double* below = box.template neighbour_row<2>(start, -distance, count, buffers[2]);
    const double* above = box.template neighbour_row<2>(start, distance, count, buffers[3]);
    const auto set = [&](int n, double west, double east) {
      result[n] = base_weight * base[n] +
                  weight * ((west + east) + (south[n] + north[n]) + (below[n] + above[n]));
    };
    const auto set_end = [&](int n) {
      const Site site{start.cell + n, start.i + n, start.j, start.k};
      set(n, *box.template neighbour<0>(site, -distance).at,
          *box.template neighbour<0>(site, distance).at);
    };

    const std::pair<int, int> inner = box.within_row(start.i, start.i + count, distance);
    const int first = inner.first - start.i;
    const int last = inner.second - start.i;
    for (int n = 0; n < first; ++n) set_end(n);
    PARTITA_VECTORISE
    for (int n = first; n < last; ++n) set(n, start.cell[n - distance], start.cell[n + distance]);
    for (int n = last; n < count; ++n) set_end(n);
  }
};

}  // namespace partita
