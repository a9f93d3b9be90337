// The stencil on a host: a few planes at a time, in vectorised passes that find them in cache.
//
// A box with no ghost cells is swept as if it went on, so that many short rows are one long loop.
// The first and last rows read the spare cells that Storage leaves around the box.
#pragma once

#include "miniapp/workloads/stencil/host_sides.hpp"
#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

template <class Surroundings>
struct HostSweep {
  const double* from;
  double* to;
  Surroundings box;
  double weight;

  [[gnu::flatten]] void update(const Block& block, int radius, int multiply_adds) const {
    const int planes = std::max(1, batch_cells / plane_cells(block));
    for (Block batch = block; batch.lo[2] < block.end[2]; batch.lo[2] = batch.end[2]) {
      batch.end[2] = batch.lo[2] + std::min(planes, block.end[2] - batch.lo[2]);
      if constexpr (Surroundings::has_ghosts) {
        add_rings(batch, radius);
        add_arithmetic(batch, multiply_adds);
      } else {
        const HostSides sides{from, to, box, batch};
        sides.prefetch_neighbours();
        add_rings(batch, radius);
        sides.mend(weight);
        add_arithmetic(batch, multiply_adds);
        sides.write_face_copies(radius);
      }
    }
  }

  static constexpr int batch_cells = 2048;
  static constexpr int longest_run = 1024;

  static int plane_cells(const Block& cells) {
    return (cells.end[0] - cells.lo[0]) * (cells.end[1] - cells.lo[1]);
  }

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

  // Joins whole planes into one run, unless they have neighbours beyond an end of the box.
  template <class Visit>
  void for_each_long_run(const Block& cells, int distance, const Visit& visit) const {
    const int first = std::max(cells.lo[2], box.k_first + distance);
    const int end = std::min(cells.end[2], box.k_end - distance);
    if (first >= end || plane_cells(cells) != box.plane) return for_each_run(cells, visit);
    Block low = cells;
    Block high = cells;
    low.end[2] = first;
    high.lo[2] = end;
    for_each_run(low, visit);
    visit(Site{from + offset_of(0, 0, first), 0, 0, first}, (end - first) * box.plane);
    for_each_run(high, visit);
  }

  void add_rings(const Block& cells, int radius) const {
    add_ring(cells, 1, from, 1 - 6 * radius * weight);
    for (int distance = 2; distance <= radius; ++distance) add_ring(cells, distance, to, 1);
  }

  // to = base_weight x base + weight x (the six neighbours at `distance`)
  void add_ring(const Block& cells, int distance, const double* base, double base_weight) const {
    const auto add_to_run = [&](const Site& start, int count) {
      add_ring_in_line(start, count, distance, base + (start.cell - from), base_weight);
    };
    if constexpr (!Surroundings::has_ghosts)
      for_each_long_run(cells, distance, add_to_run);
    else if (cells.end[0] - cells.lo[0] >= line_cells)
      for_each_run(cells, add_to_run);
    else
      add_ring_to_short_rows(cells, distance, base, base_weight);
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

  void add_ring_in_line(const Site& start, int count, int distance, const double* base,
                        double base_weight) const {
    const std::int64_t across = std::int64_t{distance} * box.row;
    const double* own = start.cell;
    double* result = to + (own - from);
    double buffers[2][longest_run];
    const double* below = box.layer(start, -distance, count, buffers[0]);
    const double* above = box.layer(start, distance, count, buffers[1]);
    const auto set = [&](std::int64_t first, std::int64_t end) {
      PARTITA_VECTORISE
      for (std::int64_t n = first; n < end; ++n) {
        const double sides =
            (own[n - distance] + own[n + distance]) + (own[n - across] + own[n + across]);
        result[n] = base_weight * base[n] + weight * (sides + (below[n] + above[n]));
      }
    };

    // Requests for memory are spread among the arithmetic, so that the two overlap.
    const std::int64_t ahead = std::max(box.plane, 512);
    std::int64_t at = 0;
    for (; at + line_cells <= count; at += line_cells) {
      host_prefetch(own + box.plane + ahead + at);
      host_prefetch(result + ahead + at);
      set(at, at + line_cells);
    }
    // Doing some cells twice is quicker than doing the last few singly.
    const std::int64_t last_line = count - line_cells;
    if (at < count && last_line >= 0 && base != result)
      return set(last_line, last_line + line_cells);
    set(at, count);
  }

  void add_arithmetic(const Block& cells, int multiply_adds) const {
    if (multiply_adds == 0) return;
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
