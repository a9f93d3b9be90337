// u' = u + (sum of the neighbours - their number x u) / 8r, for any way of finding the neighbours.
//
// Kernels see three axes: i, which is contiguous; j; and k, along which GPU threads march. A 2-D
// box is (i, k). A missing axis has stride 0, so its "neighbours" are the cell itself and cancel
// out.
#pragma once

#include "miniapp/launch/cuts.hpp"
#include "miniapp/launch/strand.hpp"
#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

struct Site {
  const double* cell;
  int i, j, k;
};

// Neighbours beyond a face are ghost cells of the same block.
struct GhostedBox {
  static constexpr int depth = 8;  // cells for a GPU thread

  int row;
  int plane;

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION Strand<const double> neighbour(const Site& site, int distance) const {
    return {site.cell + distance * (Axis == 0 ? 1 : Axis == 1 ? row : plane), plane};
  }

  // The neighbours of `count` cells of a row, as one array.
  template <int Axis>
  const double* neighbour_row(const Site& site, int distance, int /*count*/,
                              double* /*buffer*/) const {
    return &neighbour<Axis>(site, distance)[0];
  }

  // How many rows from `j` on can be taken as one flat run; ghost cells lie between these.
  static int rows_in_one_run(int /*j*/, int /*most*/, int /*length*/, int /*radius*/) { return 1; }

  // Of `count` cells from `i` on, the range whose neighbours along i lie in the same row.
  static std::pair<int, int> within_row(int /*i*/, int count, int /*distance*/) {
    return {0, count};
  }
};

// On a GPU, a radius above 1 is `Wide`: a kernel of its own, since it needs other registers.
template <class Surroundings, bool Wide>
struct Update {
  using Cut = std::conditional_t<Wide, BoxCut<2, 512>, BoxCut<Surroundings::depth, 1024>>;

  const double* from;
  double* to;
  std::int64_t component_stride;
  double weight;  // 1 / 8r
  Surroundings box;
  int radius;
  int multiply_adds;

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Column<Depth>& column) const {
    const std::int64_t offset = offset_of(column.component, column.i, column.j, column.k);
    const Site base{from + offset, column.i, column.j, column.k};
    if constexpr (Wide)
      column.assign(
          [&](int, int, int k) -> double& { return to[offset + (k - base.k) * box.plane]; },
          [&](int, int, int k) { return wide_update(above(base, k - base.k)); });
    else
      march<Depth>(base, column.count - 1, {to + offset, box.plane});
  }

  void operator()(const Block& block) const {
    const Update local = *this;  // which no store can alias
    const int length = block.end[0] - block.lo[0];
    for (int k = block.lo[2]; k < block.end[2]; ++k) {
      for (int j = block.lo[1], rows = 0; j < block.end[1]; j += rows) {
        rows = local.box.rows_in_one_run(j, std::min(block.end[1] - j, longest_run / length),
                                         length, radius);
        for (int i = block.lo[0]; i < block.end[0]; i += longest_run) {
          const std::int64_t offset = local.offset_of(block.component, i, j, k);
          local.update_run({local.from + offset, i, j, k}, rows,
                           std::min(longest_run, block.end[0] - i), local.to + offset);
        }
      }
    }
  }

  static constexpr int longest_run = 1024;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int component, int i, int j, int k) const {
    return component * component_stride + i + std::int64_t{j} * box.row +
           std::int64_t{k} * box.plane;
  }

  KOKKOS_FORCEINLINE_FUNCTION Site above(const Site& site, int cells) const {
    return {site.cell + cells * box.plane, site.i, site.j, site.k + cells};
  }

  KOKKOS_FORCEINLINE_FUNCTION double own_weight() const { return 1 - 6 * radius * weight; }

  // Radius 1 on a GPU. The whole column is requested from memory first, and then taken a few cells
  // at a time, each value serving from a register as the neighbour of two more. Cells past `last`
  // repeat it, so that a batch's loads are unconditional and go out together.
  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void march(const Site& base, int last,
                                         const Strand<double>& result) const {
    constexpr int batch = 2;  // more would not fit in registers
    const Strand<const double> own(base.cell, box.plane);
    PARTITA_UNROLL
    for (int n = 1; n < Depth; ++n)
      if (n <= last) prefetch(&own[n]);
    double column[batch + 2];
    column[1] = own[0];
    column[0] = box.template neighbour<2>(base, -1)[0];
    const double top = box.template neighbour<2>(above(base, last), 1)[0];
    const Strand<const double> sides[] = {
        box.template neighbour<0>(base, -1), box.template neighbour<0>(base, 1),
        box.template neighbour<1>(base, -1), box.template neighbour<1>(base, 1)};
    PARTITA_KEEP_LOOP
    for (int first = 0; first <= last; first += batch) {
      double values[batch];
      PARTITA_UNROLL
      for (int n = 0; n < batch; ++n) {
        const double next = own[lesser(first + n + 1, last)];
        column[n + 2] = first + n < last ? next : top;
        double sum = column[n] + column[n + 2];
        PARTITA_UNROLL
        for (const Strand<const double>& side : sides) sum += side[lesser(first + n, last)];
        values[n] = 0.25 * column[n + 1] + 0.125 * sum;
      }
      PARTITA_KEEP_LOOP
      for (int pass = 0; pass < multiply_adds; ++pass) {
        PARTITA_UNROLL
        for (double& value : values) value = relax(value);
      }
      PARTITA_UNROLL
      for (int n = 0; n < batch; ++n)
        if (first + n <= last) result[first + n] = values[n];
      column[0] = column[batch];
      column[1] = column[batch + 1];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION double wide_update(const Site& site) const {
    double sum = 0;
    PARTITA_KEEP_LOOP
    for (int distance = 1; distance <= radius; ++distance)
      sum += both_sides<0>(site, distance) + both_sides<1>(site, distance) +
             both_sides<2>(site, distance);
    double value = own_weight() * *site.cell + weight * sum;
    PARTITA_KEEP_LOOP
    for (int pass = 0; pass < multiply_adds; ++pass) value = relax(value);
    return value;
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION double both_sides(const Site& site, int distance) const {
    return box.template neighbour<Axis>(site, -distance)[0] +
           box.template neighbour<Axis>(site, distance)[0];
  }

  // Each distance is one vectorised pass over a run of rows that stays in L1.
  [[gnu::always_inline]] void update_run(const Site& start, int rows, int length,
                                         double* result) const {
    add_ring(start, rows, length, 1, start.cell, own_weight(), result);
    for (int distance = 2; distance <= radius; ++distance)
      add_ring(start, rows, length, distance, result, 1, result);
    for (int pass = 0; pass < multiply_adds; ++pass) {
      PARTITA_VECTORISE
      for (int n = 0; n < rows * length; ++n) result[n] = relax(result[n]);
    }
  }

  // result = base_weight x base + weight x (the six neighbours at `distance`)
  [[gnu::always_inline]] void add_ring(const Site& start, int rows, int length, int distance,
                                       const double* base, double base_weight,
                                       double* result) const {
    const int count = rows * length;
    double buffers[4][longest_run];
    const double* south = box.template neighbour_row<1>(start, -distance, count, buffers[0]);
    const double* north = box.template neighbour_row<1>(start, distance, count, buffers[1]);
    const double* below = box.template neighbour_row<2>(start, -distance, count, buffers[2]);
    const double* above = box.template neighbour_row<2>(start, distance, count, buffers[3]);
    const auto set = [&](std::int64_t n, double west, double east) {
      result[n] = base_weight * base[n] +
                  weight * ((west + east) + (south[n] + north[n]) + (below[n] + above[n]));
    };
    const auto beside = [&](int row, int n, int side) {
      const auto strand = box.template neighbour<0>(
          {start.cell + row * length + n, start.i + n, start.j + row, start.k}, side * distance);
      __builtin_prefetch(&strand[2]);  // for a later plane
      return strand[0];
    };

    const std::pair<int, int> inner =
        rows > 1 ? std::pair(0, count) : box.within_row(start.i, length, distance);
    for (int n = 0; n < inner.first; ++n) set(n, beside(0, n, -1), beside(0, n, +1));
    // Requests for memory are spread among the arithmetic, so that the two overlap.
    constexpr int line = 8;
    const std::int64_t ahead = std::max(box.plane, 512);
    std::int64_t at = inner.first;
    for (; at + line <= inner.second; at += line) {
      __builtin_prefetch(start.cell + box.plane + ahead + at);
      __builtin_prefetch(result + ahead + at, 1);
      PARTITA_VECTORISE
      for (std::int64_t n = at; n < at + line; ++n)
        set(n, start.cell[n - distance], start.cell[n + distance]);
    }
    PARTITA_VECTORISE
    for (std::int64_t n = at; n < inner.second; ++n)
      set(n, start.cell[n - distance], start.cell[n + distance]);
    for (int n = inner.second; n < count; ++n) set(n, beside(0, n, -1), beside(0, n, +1));

    // In a run of several rows, the ends took a cell of the next row for their neighbour.
    for (int n = 0; rows > 1 && n < std::min(distance, length); ++n) {
      for (int row = 0; row < rows; ++row) {
        const int first = row * length + n;
        const int last = row * length + length - 1 - n;
        result[first] += weight * (beside(row, n, -1) - start.cell[first - distance]);
        result[last] += weight * (beside(row, length - 1 - n, +1) - start.cell[last + distance]);
      }
    }
  }
};

}  // namespace partita
