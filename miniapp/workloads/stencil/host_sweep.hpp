// The stencil on a host: a few planes at a time, in vectorised passes that find them in cache.
//
// A box with no ghost cells is swept as if it went on, so that a plane of short rows is one long
// loop. Its side faces are then mended, each column following its link once.
#pragma once

#include "miniapp/launch/cells.hpp"
#include "miniapp/workloads/stencil/ghosted_box.hpp"
#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

constexpr int line_cells = 8;  // in a host's cache line

template <class Surroundings>
struct HostSweep {
  const double* from;
  double* to;
  Surroundings box;
  double weight;

  [[gnu::flatten]] void update(const Block& block, int radius, int multiply_adds) const {
    const int plane_cells = (block.end[0] - block.lo[0]) * (block.end[1] - block.lo[1]);
    const int planes = std::max(1, batch_cells / plane_cells);
    for (Block batch = block; batch.lo[2] < block.end[2]; batch.lo[2] = batch.end[2]) {
      batch.end[2] = batch.lo[2] + std::min(planes, block.end[2] - batch.lo[2]);
      add_ring(batch, 1, from, 1 - 6 * radius * weight);
      for (int distance = 2; distance <= radius; ++distance) add_ring(batch, distance, to, 1);
      if (multiply_adds > 0) add_arithmetic(batch, multiply_adds);
      if constexpr (!Surroundings::has_ghosts)
        if (box.face_copies[0] != 0) {
          copy_face(batch, 0, radius, to + box.face_copies[0]);
          copy_face(batch, box.length - radius, radius, to + box.face_copies[1]);
        }
    }
  }

  static constexpr int batch_cells = 2048;
  static constexpr int longest_run = 1024;

  std::int64_t offset_of(int i, int j, int k) const {
    return i + std::int64_t{j} * box.row + std::int64_t{k} * box.plane;
  }

  // A run is consecutive cells of one plane.
  template <class Visit>
  void for_each_run(const Block& cells, const Visit& visit) const {
    const int length = cells.end[0] - cells.lo[0];
    const int most_rows = length == box.row ? std::max(1, longest_run / length) : 1;
    for (int k = cells.lo[2]; k < cells.end[2]; ++k)
      for (int j = cells.lo[1]; j < cells.end[1]; j += most_rows)
        for (int i = cells.lo[0]; i < cells.end[0]; i += longest_run)
          visit(Site{from + offset_of(i, j, k), i, j, k},
                std::min(most_rows, cells.end[1] - j) * std::min(longest_run, cells.end[0] - i));
  }

  // to = base_weight x base + weight x (the six neighbours at `distance`)
  void add_ring(const Block& cells, int distance, const double* base, double base_weight) const {
    if constexpr (Surroundings::has_ghosts)
      if (cells.end[0] - cells.lo[0] < line_cells)
        return add_ring_to_short_rows(cells, distance, base, base_weight);
    const int planes = cells.end[2] - cells.lo[2];
    const auto fetch = [&](std::int64_t /*at*/, std::int64_t /*step*/, const auto& beyond) {
      for (int n = 0; n < planes; ++n) host_prefetch(&beyond[n]);
    };
    const auto mend = [&](std::int64_t at, std::int64_t step, const auto& beyond) {
      for (int n = 0; n < planes; ++n, at += box.plane)
        to[at] += weight * (beyond[n] - stand_in(at + step));
    };
    for_each_side_column(cells, distance, line_cells, fetch);
    for_each_run(cells, [&](const Site& start, int count) {
      add_ring_in_line(start, count, distance, base + (start.cell - from), base_weight);
    });
    for_each_side_column(cells, distance, 1, mend);
  }

  // Starting a vector loop costs more than a few cells do, so the inner loop runs across the rows.
  void add_ring_to_short_rows(const Block& cells, int distance, const double* base,
                              double base_weight) const {
    const std::int64_t across = std::int64_t{distance} * box.row;
    const std::int64_t up = std::int64_t{distance} * box.plane;
    const std::int64_t ahead = std::max(box.plane, 128);
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int i = cells.lo[0]; i < cells.end[0]; ++i) {
        std::int64_t at = offset_of(i, cells.lo[1], k);
        for (int j = cells.lo[1]; j < cells.end[1]; ++j, at += box.row) {
          host_prefetch(from + at + up + ahead);
          host_prefetch(to + at + ahead);
          const double sides =
              (from[at - distance] + from[at + distance]) + (from[at - across] + from[at + across]);
          to[at] = base_weight * base[at] + weight * (sides + (from[at - up] + from[at + up]));
        }
      }
    }
  }

  // What stands in for a neighbour until it is mended. Memory beyond the box may be changing.
  double stand_in(std::int64_t offset) const {
    return from[std::clamp(offset, box.first_offset(), box.last_offset())];
  }

  void add_ring_in_line(const Site& start, int count, int distance, const double* base,
                        double base_weight) const {
    const std::int64_t offset = start.cell - from;
    const std::int64_t across = std::int64_t{distance} * box.row;
    double* result = to + offset;
    double buffers[2][longest_run];
    const double* below = box.layer(start, -distance, count, buffers[0]);
    const double* above = box.layer(start, distance, count, buffers[1]);
    const auto set = [&](std::int64_t n, const auto& value_at) {
      const double sides = (value_at(n - distance) + value_at(n + distance)) +
                           (value_at(n - across) + value_at(n + across));
      result[n] = base_weight * base[n] + weight * (sides + (below[n] + above[n]));
    };
    const auto in_line = [&](std::int64_t n) { return start.cell[n]; };

    std::int64_t at = 0;
    std::int64_t end = count;
    if constexpr (!Surroundings::has_ghosts) {
      const std::int64_t reach = std::max<std::int64_t>(distance, across);
      const auto clamped = [&](std::int64_t n) { return stand_in(offset + n); };
      for (; at < end && offset + at - reach < box.first_offset(); ++at) set(at, clamped);
      while (at < end && offset + end - 1 + reach > box.last_offset()) set(--end, clamped);
    }
    // Requests for memory are spread among the arithmetic, so that the two overlap.
    const std::int64_t ahead = std::max(box.plane, 512);
    const auto set_line = [&](std::int64_t first) {
      PARTITA_VECTORISE
      for (std::int64_t n = first; n < first + line_cells; ++n) set(n, in_line);
    };
    const bool may_repeat = base != result && end - at >= line_cells;
    for (; at + line_cells <= end; at += line_cells) {
      host_prefetch(start.cell + box.plane + ahead + at);
      host_prefetch(result + ahead + at);
      set_line(at);
    }
    // Doing some cells twice is quicker than doing the last few singly.
    if (may_repeat && at < end) return set_line(end - line_cells);
    PARTITA_VECTORISE
    for (std::int64_t n = at; n < end; ++n) set(n, in_line);
  }

  // Calls visit(offset, step to the stand-in, true neighbours) for each column that has its
  // neighbour at `distance` beyond a side face. Only every `spacing`-th is taken.
  template <class Visit>
  void for_each_side_column(const Block& cells, int distance, int spacing,
                            const Visit& visit) const {
    if constexpr (!Surroundings::has_ghosts) {
      for (const int side : {-distance, distance}) {
        for_each_face_column<0>(cells, side, box.length, spacing, visit);
        if (box.row != 0) for_each_face_column<1>(cells, side, box.rows, spacing, visit);
      }
    }
  }

  template <int Axis, class Visit>
  void for_each_face_column(const Block& cells, int distance, int extent, int spacing,
                            const Visit& visit) const {
    const int first = distance < 0 ? cells.lo[Axis] : std::max(cells.lo[Axis], extent - distance);
    const int end = distance < 0 ? std::min(cells.end[Axis], -distance) : cells.end[Axis];
    const int last = cells.end[1 - Axis] - 1;
    for (int index = first; index < end; ++index) {
      for (int other = cells.lo[1 - Axis]; other < last + spacing; other += spacing) {
        const int i = Axis == 0 ? index : std::min(other, last);
        const int j = Axis == 0 ? std::min(other, last) : index;
        const std::int64_t offset = offset_of(i, j, cells.lo[2]);
        visit(offset, std::int64_t{distance} * (Axis == 0 ? 1 : box.row),
              box.template neighbour<Axis>({from + offset, i, j, cells.lo[2]}, distance));
      }
    }
  }

  // The face is `layers` thick, from i = `first` on.
  void copy_face(const Block& cells, int first, int layers, double* copy) const {
    for (int i = std::max(cells.lo[0], first); i < std::min(cells.end[0], first + layers); ++i)
      for (std::int64_t k = cells.lo[2]; k < cells.end[2]; ++k)
        for (int j = cells.lo[1]; j < cells.end[1]; ++j)
          copy[i - first + layers * (j + box.rows * k)] = to[offset_of(i, j, k)];
  }

  void add_arithmetic(const Block& cells, int multiply_adds) const {
    for_each_run(cells, [&](const Site& start, int count) {
      double* result = to + (start.cell - from);
      for (int pass = 0; pass < multiply_adds; ++pass) {
        PARTITA_VECTORISE
        for (int n = 0; n < count; ++n) result[n] = relax(result[n]);
      }
    });
  }
};

}  // namespace partita
