// Three ways in which one region of cells is filled from another, as bodies for the chunk-level
// entry. Indices count from the region's corner.
#pragma once

#include <cstring>

#include "partita/launch/cells.hpp"
#include "partita/launch/tilings.hpp"

namespace partita::detail {

constexpr int host_line_bytes = 64;

template <class T>
constexpr int cells_in_line = std::max<int>(1, host_line_bytes / sizeof(T));

// Cells of an array, counted from one of them.
template <class T>
struct Window {
  T* first;
  int strides[3];

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return first[i * strides[0] + j * strides[1] + k * strides[2]];
  }

  // The cells from the first up to `extent`.
  void prefetch_on_host(const std::array<int, 3>& extent) const {
    const int skip = strides[0] == 1 ? cells_in_line<T> : 1;
    for (int k = 0; k < extent[2]; ++k)
      for (int j = 0; j < extent[1]; ++j)
        for (int i = 0; i < extent[0]; i += skip) host_prefetch(&(*this)(i, j, k));
  }
};

// A face is flat along one axis. Making that the middle one gives a host long inner loops, and a
// GPU both adjacent lanes and several cells for each thread.
inline Axes copy_axes(const Box& cells) {
  Axes axes{};
  int thick = 0;
  for (int axis = 0; axis < 3; ++axis)
    if (cells.extent(axis) > 1) axes[thick++] = axis;
  for (int axis = 0, next = thick; axis < 3; ++axis)
    if (cells.extent(axis) == 1) axes[next++] = axis;
  if (thick < 3) std::swap(axes[1], axes[2]);
  return axes;
}

// From the same level.
template <class T>
struct HaloCopy {
  using Tiling = BoxTiling<2>;

  const T* from;
  T* to;
  int from_strides[3];
  int to_strides[3];

  KOKKOS_FORCEINLINE_FUNCTION static HaloCopy between(const Window<T>& from, const Window<T>& to) {
    return {from.first,
            to.first,
            {from.strides[0], from.strides[1], from.strides[2]},
            {to.strides[0], to.strides[1], to.strides[2]}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t offset(const int* strides, std::int64_t i,
                                                         std::int64_t j, std::int64_t k) {
    return i * strides[0] + j * strides[1] + k * strides[2];
  }

  template <int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Column<Depth>& cells) const {
    const StridedPointer<const T> source(from + offset(from_strides, cells.i, cells.j, cells.k),
                                         from_strides[2]);
    const StridedPointer<T> target(to + offset(to_strides, cells.i, cells.j, cells.k),
                                   to_strides[2]);
    // A store to part of a sector is slow unless the rest is in cache.
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) prefetch(&target[lesser(n, cells.count - 1)]);
    cells.assign([&](int, int, int k) -> T& { return target[k - cells.k]; },
                 [&](int, int, int k) { return source[k - cells.k]; });
  }

  // Across i, a row is only as long as the ghosts are wide, and a small box has short rows on every
  // side. A loop would cost more than such a row.
  template <class HostBlock>
  void operator()(const HostBlock& cells) const {
    switch (cells.end[0] - cells.lo[0]) {
      case 1:
        return copy_short_rows<1>(cells);
      case 2:
        return copy_short_rows<2>(cells);
      case 3:
        return copy_short_rows<3>(cells);
      case 4:
        return copy_short_rows<4>(cells);
      default:
        return copy_long_rows(cells);
    }
  }

  static constexpr int rows_ahead = 4;
  static constexpr int line_cells = cells_in_line<T>;

  static bool is_flat(const Block& cells) { return cells.end[1] - cells.lo[1] == 1; }

  template <int Length>
  void copy_short_rows(const Block& cells) const {
    const std::int64_t from_step = from_strides[0];
    const std::int64_t to_step = to_strides[0];
    const int middle = is_flat(cells) ? 2 : 1;  // the axis of the inner loop
    const int outer = 3 - middle;
    const std::int64_t from_row = from_strides[middle];
    const std::int64_t to_row = to_strides[middle];
    const int rows = cells.end[middle] - cells.lo[middle];
    const T* source = from + offset(from_strides, cells.lo[0], cells.lo[1], cells.lo[2]);
    T* target = to + offset(to_strides, cells.lo[0], cells.lo[1], cells.lo[2]);
    for (int layer = cells.lo[outer]; layer < cells.end[outer]; ++layer) {
      if (from_step == 1 && to_step == 1) {
        for (int row = 0; row < rows; ++row)
          std::memcpy(static_cast<void*>(target + row * to_row), source + row * from_row,
                      Length * sizeof(T));
      } else {
        for (int row = 0; row < rows; ++row) {
          keep_loop_scalar();
          for (int n = 0; n < Length; ++n)
            target[row * to_row + n * to_step] = source[row * from_row + n * from_step];
        }
      }
      source += from_strides[outer];
      target += to_strides[outer];
    }
  }

  // A face's rows lie too far apart for a CPU to foresee them, so it is told a few rows ahead.
  void copy_long_rows(const Block& cells) const {
    const std::int64_t count = cells.end[0] - cells.lo[0];
    const std::int64_t from_step = from_strides[0];
    const std::int64_t to_step = to_strides[0];
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        const T* source = from + offset(from_strides, cells.lo[0], j, k);
        T* target = to + offset(to_strides, cells.lo[0], j, k);
        const auto fetch = [&](std::int64_t n) {
          host_prefetch(source + n * from_step + std::int64_t{rows_ahead} * from_strides[2]);
          host_prefetch(target + n * to_step + std::int64_t{rows_ahead} * to_strides[2]);
        };
        if (from_step == 1 && to_step == 1) {
          if (k + rows_ahead < cells.end[2])
            for (std::int64_t n = 0; n < count + line_cells - 1; n += line_cells) fetch(n);
          PARTITA_VECTORISE
          for (std::int64_t n = 0; n < count; ++n) target[n] = source[n];
        } else {
          for (std::int64_t n = 0; n < count; ++n) {
            fetch(n);
            target[n * to_step] = source[n * from_step];
          }
        }
      }
    }
  }
};

// Along each axis, how many fine cells a coarse one has, and how many of the first coarse cell's
// come before the region.
struct Refinement {
  Divisor ratio[3];
  int skipped[3]{};
  double half_width[3]{};  // of a fine cell, in coarse ones

  static Refinement of(const Point& ratios, const Point& first_fine_cell, const Axes& axes) {
    Refinement refinement;
    for (int n = 0; n < 3; ++n) {
      const std::int64_t ratio = ratios[axes[n]];
      const std::int64_t first = first_fine_cell[axes[n]];
      refinement.ratio[n] = Divisor(ratio);
      refinement.half_width[n] = 0.5 / static_cast<double>(ratio);
      refinement.skipped[n] = static_cast<int>(first - floor_div(first, ratio) * ratio);
    }
    return refinement;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t parent(int axis, int index) const {
    std::uint32_t position = index + skipped[axis];
    ratio[axis].split(position);
    return position;
  }
};

// From a coarser level: a cell takes its parent's value.
template <class T>
struct ParentCopy {
  using Tiling = BoxTiling<2>;

  Window<T> coarse;
  Window<T> fine;
  Refinement refinement;

  template <class Region>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Region& cells) const {
    cells.assign([&](int i, int j, int k) -> T& { return fine(i, j, k); },
                 [&](int i, int j, int k) {
                   return coarse(refinement.parent(0, i), refinement.parent(1, j),
                                 refinement.parent(2, k));
                 });
  }

  // Only rows along i are long enough to vectorise, and a ghost layer has few of those.
  void operator()(const Block& cells) const {
    const std::int64_t from_step = coarse.strides[0];
    const std::int64_t to_step = fine.strides[0];
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      const T* plane = &coarse(0, 0, refinement.parent(2, k));
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        const T* parents = plane + std::int64_t{refinement.parent(1, j)} * coarse.strides[1];
        T* row = &fine(0, j, k);
        for (int i = cells.lo[0]; i < cells.end[0]; ++i) {
          keep_loop_scalar();
          row[i * to_step] = parents[refinement.parent(0, i) * from_step];
        }
      }
    }
  }
};

template <class T>
constexpr bool has_mean = std::is_arithmetic_v<T>;

template <class T>
constexpr bool has_mean<Kokkos::complex<T>> = true;

template <class T>
constexpr bool has_slopes = std::is_floating_point_v<T>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T opposite(const T& value) {
  return static_cast<T>(T{} - value);
}

// What a mean of Ts is taken in: double, or a complex one.
template <class T>
using MeanOf = decltype(std::declval<T>() * 1.0);

// From a finer level: a cell takes the mean of its children.
template <class T>
struct Restriction {
  using Tiling = BoxTiling<1>;

  Window<T> fine;
  Window<T> coarse;
  int ratio[3];  // 1 along a missing axis

  KOKKOS_FORCEINLINE_FUNCTION double children() const { return ratio[0] * ratio[1] * ratio[2]; }

  KOKKOS_FORCEINLINE_FUNCTION MeanOf<T> sum_of_children(std::int64_t i, std::int64_t j,
                                                        std::int64_t k) const {
    MeanOf<T> sum{};
    // Ratios are too small to gain from unrolling, which would spill a GPU thread's registers.
    PARTITA_KEEP_LOOP
    for (int up = 0; up < ratio[2]; ++up) {
      PARTITA_KEEP_LOOP
      for (int across = 0; across < ratio[1]; ++across) {
        PARTITA_KEEP_LOOP
        for (int along = 0; along < ratio[0]; ++along)
          sum += fine(i * ratio[0] + along, j * ratio[1] + across, k * ratio[2] + up);
      }
    }
    return sum;
  }

  // The usual ratios, written out: a GPU then has all its loads in flight at once, and a host has
  // no loops that cost more than their sums. The order is the same. copy_axes() puts the axis that
  // a 2-D mesh lacks in the middle.
  template <int Across, int Up>
  KOKKOS_FORCEINLINE_FUNCTION T mean_of_pairs(std::int64_t i, std::int64_t j,
                                              std::int64_t k) const {
    const Window<T> own{&fine(2 * i, Across * j, Up * k),
                        {fine.strides[0], fine.strides[1], fine.strides[2]}};
    MeanOf<T> sum{};
    PARTITA_UNROLL
    for (int child = 0; child < 2 * Across * Up; ++child)
      sum += own(child % 2, child / 2 % Across, child / 2 / Across);
    return static_cast<T>(sum / (2.0 * Across * Up));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_ratios(int across, int up) const {
    return ratio[0] == 2 && ratio[1] == across && ratio[2] == up;
  }

  // A second case, for 2-D, would cost a GPU 4% of a fill in 3-D.
  template <class Region>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Region& cells) const {
    cells.assign([&](int i, int j, int k) -> T& { return coarse(i, j, k); },
                 [&](int i, int j, int k) {
                   if (has_ratios(2, 2)) return mean_of_pairs<2, 2>(i, j, k);
                   return static_cast<T>(sum_of_children(i, j, k) / children());
                 });
  }

  void operator()(const Block& cells) const {
    if (has_ratios(2, 2)) return fill_from_pairs<2, 2>(cells);
    if (has_ratios(1, 2)) return fill_from_pairs<1, 2>(cells);
    if (has_ratios(1, 1)) return fill_from_pairs<1, 1>(cells);
    operator()<Block>(cells);
  }

  template <int Across, int Up>
  void fill_from_pairs(const Block& cells) const {
    const Restriction own = *this;  // which no store can alias
    for (std::int64_t k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (std::int64_t j = cells.lo[1]; j < cells.end[1]; ++j) {
        for (std::int64_t i = cells.lo[0]; i < cells.end[0]; ++i) {
          keep_loop_scalar();
          own.coarse(i, j, k) = own.template mean_of_pairs<Across, Up>(i, j, k);
        }
      }
    }
  }
};

}  // namespace partita::detail
