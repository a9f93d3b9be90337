// The stencil on a host: a few planes at a time, in vectorised passes that find them in cache.
//
// A box with no ghost cells is swept as if it went on, so that many short rows are one long loop.
// That is wrong on the side faces, which a second pass corrects from the true neighbours. A box of
// up to 256 cells is nearly all faces, so it lists each cell's neighbours instead.
// The first and last rows read the spare cells that Storage leaves around the box.
#pragma once

#include "miniapp/workloads/stencil/host_sides.hpp"
#include "miniapp/workloads/stencil/lookahead.hpp"
#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

// Consecutive cells, their neighbours along k, and their results.
struct HostRun {
  const double* own;
  const double* below;
  const double* above;
  double* result;
  int count;
};

// A ring is the six neighbours at one distance. The first sets a result, and any others add to it.
template <bool IsFirst>
struct Ring {
  int distance;
  std::int64_t across;  // to a neighbour along j
  double own_weight;
  double weight;

  // The loops have fixed lengths, since starting any other costs more than a short row does.
  [[gnu::always_inline]] void add(const HostRun& run, Lookahead::Cursor& lookahead) const {
    int at = 0;
    while (at + 16 <= run.count) {
      if (IsFirst) lookahead.advance(16);
      at = add_cells<16>(run, at);
    }
    if (at == run.count) return;
    if (IsFirst) lookahead.advance(run.count - at);
    if (at + 8 <= run.count) at = add_cells<8>(run, at);
    if (at + 4 <= run.count) at = add_cells<4>(run, at);
    if (at + 2 <= run.count) at = add_cells<2>(run, at);
    if (at < run.count) add_cells<1>(run, at);
  }

  // Returns the cell after them.
  template <int Cells>
  [[gnu::always_inline]] int add_cells(const HostRun& run, int first) const {
    const std::int64_t along = IsFirst ? 1 : distance;
    const double* own = run.own;
    PARTITA_VECTORISE
    for (std::int64_t n = first; n < std::int64_t{first} + Cells; ++n) {
      const double sides = (own[n - along] + own[n + along]) + (own[n - across] + own[n + across]);
      run.result[n] = (IsFirst ? own_weight * own[n] : run.result[n]) +
                      weight * (sides + (run.below[n] + run.above[n]));
    }
    return first + Cells;
  }
};

template <class Surroundings>
struct HostSweep {
  const double* from;
  double* to;
  const Surroundings& box;
  double weight;

  void update(const Block& block, int radius, int multiply_adds) const {
    const int planes = std::max(1, batch_cells / plane_cells(block));
    for (Block batch = block; batch.lo[2] < block.end[2]; batch.lo[2] = batch.end[2]) {
      batch.end[2] = batch.lo[2] + std::min(planes, block.end[2] - batch.lo[2]);
      if constexpr (Surroundings::has_ghosts) {
        add_rings(batch, radius);
        add_arithmetic(batch, multiply_adds);
      } else {
        const HostSides sides{from, to, box, batch};
        if (box.listed != nullptr) {
          prefetch_listed_neighbours(batch);
          add_listed_ring(batch);
        } else {
          sides.prefetch_neighbours();
          add_rings(batch, radius);
          sides.mend(weight);
        }
        add_arithmetic(batch, multiply_adds);
      }
    }
  }

  static constexpr int batch_cells = 1024;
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
    add_ring(cells, Ring<true>{1, box.row, 1 - 6 * radius * weight, weight});
    for (int distance = 2; distance <= radius; ++distance)
      add_ring(cells, Ring<false>{distance, std::int64_t{distance} * box.row, 0, weight});
  }

  // It works on copies, which stay in registers in spite of the stores.
  template <bool IsFirst>
  PARTITA_TILE_LOOP void add_ring(const Block cells, const Ring<IsFirst> ring) const {
    if constexpr (Surroundings::has_ghosts) {
      const std::int64_t row = box.row;
      const std::int64_t up = std::int64_t{ring.distance} * box.plane;
      const int length = cells.end[0] - cells.lo[0];
      for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
        Lookahead::Cursor lookahead = box.lookahead.start(from, to, cells.lo[0], cells.lo[1], k);
        const double* own = from + offset_of(cells.lo[0], cells.lo[1], k);
        double* result = to + (own - from);
        for (int j = cells.lo[1]; j < cells.end[1]; ++j, own += row, result += row)
          ring.add({own, own - up, own + up, result, length}, lookahead);
      }
    } else {
      for_each_long_run(cells, ring.distance, [&](const Site& start, int count) {
        double buffers[2][longest_run];
        Lookahead::Cursor lookahead = box.lookahead.start(from, to, start.i, start.j, start.k);
        ring.add(
            {start.cell, box.layer(start, -ring.distance, count, buffers[0]),
             box.layer(start, ring.distance, count, buffers[1]), to + (start.cell - from), count},
            lookahead);
      });
    }
  }

  // The box that comes later most likely has its neighbours along j and k where this one has.
  void prefetch_listed_neighbours(const Block& cells) const {
    const double* later = from + box.lookahead.distance();
    const auto fetch = [&](int j, int k, int side) {
      const std::int64_t row = offset_of(cells.lo[0], j, k);
      host_prefetch(later + row + box.listed[row][side]);
    };
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      fetch(cells.lo[1], k, 2);
      fetch(cells.end[1] - 1, k, 3);
    }
    for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
      fetch(j, cells.lo[2], 4);
      fetch(j, cells.end[2] - 1, 5);
    }
  }

  void add_listed_ring(const Block& cells) const {
    const auto add_run = [this](const Site& start, int count) {
      box.lookahead.start(from, to, start.i, start.j, start.k).advance(count);
      const ListedNeighbours* listed = box.listed + (start.cell - from);
      double* result = to + (start.cell - from);
      const double ring_weight = weight;
      for (int n = 0; n < count; ++n) {
        keep_loop_scalar();
        const double* cell = start.cell + n;
        const auto pair = [&](int side) {
          return cell[listed[n][side]] + cell[listed[n][side + 1]];
        };
        result[n] = (1 - 6 * ring_weight) * *cell + ring_weight * (pair(0) + pair(2) + pair(4));
      }
    };
    for_each_long_run(cells, 0, add_run);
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
