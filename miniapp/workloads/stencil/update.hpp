// u' = u + (sum of the neighbours - their number x u) / 8r, for any way of finding the neighbours.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/tuned/tilings.hpp"
#include "miniapp/workloads/stencil/host_sweep.hpp"

namespace partita {

// On a GPU, a radius above 1 is `Wide`: a kernel of its own, since it needs other registers.
template <class Surroundings, bool Wide>
struct Update {
  using Tiling = std::conditional_t<Wide, BoxTiling<2, 512>, BoxTiling<Surroundings::depth, 1024>>;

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
    const StridedPointer<double> result(to + offset, box.plane);
    if constexpr (Wide) {
      column.assign([&](int, int, int k) -> double& { return result[k - base.k]; },
                    [&](int, int, int k) { return wide_update(above(base, k - base.k)); });
    } else if constexpr (Surroundings::has_ghosts) {
      const bool ends_row = column.i == box.last_of_row;
      march(base, column.count - 1, [&](int n, double value) {
        double* const cell = &result[n];
        cell[0] = value;
        if (ends_row) cell[1] = cell[2] = 0;
      });
    } else {
      march(base, column.count - 1, [&](int n, double value) { result[n] = value; });
    }
  }

  void operator()(const Block& block) const {
    const std::int64_t start = block.component * component_stride;
    HostSweep<Surroundings>{from + start, to + start, box, weight}.update(block, radius,
                                                                          multiply_adds);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int component, int i, int j, int k) const {
    return component * component_stride + i + std::int64_t{j} * box.row +
           std::int64_t{k} * box.plane;
  }

  KOKKOS_FORCEINLINE_FUNCTION Site above(const Site& site, int cells) const {
    return {site.cell + cells * box.plane, site.i, site.j, site.k + cells};
  }

  KOKKOS_FORCEINLINE_FUNCTION double own_weight() const { return 1 - 6 * radius * weight; }

  // Radius 1 on a GPU. The column is taken a few cells at a time, each value serving from a
  // register as the neighbour of two more. Cells past `last` repeat it, so that a batch's loads are
  // unconditional and go out together.
  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void march(const Site& base, int last, const Store& store) const {
    constexpr int batch = 2;  // more would not fit in registers
    constexpr int ahead = 6;  // cells requested early; more would crowd the L2 cache
    const StridedPointer<const double> own(base.cell, box.plane);
    PARTITA_UNROLL
    for (int n = 1; n < ahead; ++n)
      if (n <= last) prefetch(&own[n]);
    double column[batch + 2];
    column[1] = own[0];
    column[0] = box.template neighbour<2>(base, -1)[0];
    const double top = box.template neighbour<2>(above(base, last), 1)[0];
    const StridedPointer<const double> sides[] = {
        box.template neighbour<0>(base, -1), box.template neighbour<0>(base, 1),
        box.template neighbour<1>(base, -1), box.template neighbour<1>(base, 1)};
    PARTITA_KEEP_LOOP
    for (int first = 0; first <= last; first += batch) {
      PARTITA_UNROLL
      for (int n = ahead; n < ahead + batch; ++n)
        if (first + n <= last) prefetch(&own[first + n]);
      double values[batch];
      PARTITA_UNROLL
      for (int n = 0; n < batch; ++n) {
        const double next = own[lesser(first + n + 1, last)];
        column[n + 2] = first + n < last ? next : top;
        double sum = column[n] + column[n + 2];
        PARTITA_UNROLL
        for (const StridedPointer<const double>& side : sides) sum += side[lesser(first + n, last)];
        values[n] = 0.25 * column[n + 1] + 0.125 * sum;
      }
      PARTITA_KEEP_LOOP
      for (int pass = 0; pass < multiply_adds; ++pass) {
        PARTITA_UNROLL
        for (double& value : values) value = relax(value);
      }
      PARTITA_UNROLL
      for (int n = 0; n < batch; ++n)
        if (first + n <= last) store(first + n, values[n]);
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
};

}  // namespace partita
