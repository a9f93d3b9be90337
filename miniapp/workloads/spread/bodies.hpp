// Two ways to deposit particles on a box's cells: driven by the input, or by the output.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/tuned/tilings.hpp"
#include "miniapp/workloads/spread/particles.hpp"

namespace partita::spread {

// A particle's weights along one axis, which add up to 1. A missing axis has width 1.
struct Window {
  int first;  // cell
  double z;   // of that cell's centre, from -1 to 1 across the window
  double step;
  double scale = 1;

  KOKKOS_FORCEINLINE_FUNCTION static int first_cell(double position, int width) {
    return width == 1 ? 0 : static_cast<int>(floor(position - 0.5 * (width - 1)));
  }

  KOKKOS_FORCEINLINE_FUNCTION Window(double position, int width)
      : first(first_cell(position, width)), step(2.0 / width) {
    z = width == 1 ? 0 : (first + 0.5 - position) * step;
    double sum = 0;
    for (int n = 0; n < width; ++n) sum += (*this)[n];
    scale = 1 / sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int n) const {
    const double root = 1 - (z + n * step) * (z + n * step);
    return scale * root * root;
  }
};

struct Target {
  double* cells;
  int sides[3];
  int widths[3];

  KOKKOS_FORCEINLINE_FUNCTION void add(int i, int j, int k, double value) const {
    Kokkos::atomic_add(cells + i + sides[0] * (j + std::int64_t{sides[1]} * k), value);
  }
};

// A thread for each particle, which adds to the box's cells with atomics.
struct ParticleDeposit {
  using Tiling = LineTiling<1>;

  Target box;
  const Particle* particles;

  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Line& line) const {
    line.for_each([&](std::int64_t n) { deposit(particles[n]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void deposit(const Particle particle) const {
    const Window x(particle.position[0], box.widths[0]);
    const Window y(particle.position[1], box.widths[1]);
    const Window z(particle.position[2], box.widths[2]);
    const auto begin = [](const Window& window) { return -lesser(window.first, 0); };
    const auto end = [&](const Window& window, int axis) {
      return lesser(box.widths[axis], box.sides[axis] - window.first);
    };
    for (int c = begin(z); c < end(z, 2); ++c) {
      for (int b = begin(y); b < end(y, 1); ++b) {
        const double share = particle.strength * z[c] * y[b];
        for (int a = begin(x); a < end(x, 0); ++a)
          box.add(x.first + a, y.first + b, z.first + c, share * x[a]);
      }
    }
  }
};

// Sorts a box's particles into bins by the last cell of their windows. A bin's tile is the bin and
// the cells before it that its windows cover.
struct Bins {
  static constexpr int most_tile_cells = 20 * 14 * 14;

  // A bin is filled in several parts, each with a counter of its own. With one, the GPU's threads
  // would queue for the few counters of the box that they are all in.
  static constexpr int parts = on_gpu ? 32 : 1;

  int sides[3];
  int counts[3];
  int widths[3];
  std::int64_t first;  // among the bins of all boxes

  static Bins of(const Target& box, int dimensions, std::int64_t first) {
    const std::array<Point, 3> tiles{{{most_tile_cells, 1, 1}, {70, 56, 1}, {20, 14, 14}}};
    Bins bins{{}, {}, {}, first};
    for (int axis = 0; axis < 3; ++axis) {
      const int overhang = box.widths[axis] - 1;
      const std::int64_t side =
          even_part(box.sides[axis] + overhang, tiles[dimensions - 1][axis] - overhang);
      bins.sides[axis] = static_cast<int>(side);
      bins.counts[axis] = static_cast<int>(ceil_div(box.sides[axis] + overhang, side));
      bins.widths[axis] = box.widths[axis];
    }
    return bins;
  }

  std::int64_t size() const { return std::int64_t{counts[0]} * counts[1] * counts[2]; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t holding(const Particle& particle) const {
    std::int64_t bin = 0;
    for (int axis = 2; axis >= 0; --axis)
      bin = bin * counts[axis] +
            (Window::first_cell(particle.position[axis], widths[axis]) + widths[axis] - 1) /
                sides[axis];
    return first + bin;
  }
};

// A team for each bin. It adds its particles to a tile in scratch memory with no atomics, and then
// the tile to the box.
struct TileDeposit {
  using Tiling = TeamIndexTiling;
  static constexpr int default_team = on_gpu ? (216 + lanes - 1) / lanes * lanes : 1;  // 6^3
  static constexpr int lone_segment = 0;
  static constexpr int batch = 32;  // particles whose weights a GPU team keeps at a time

  struct Scratch {
    double tile[Bins::most_tile_cells];
    double weights[batch][3][widest_window];
    alignas(16) int starts[batch][4];  // of a window along each axis; see weigh()
  };
  static constexpr int scratch_bytes(int /*segment*/) { return sizeof(Scratch); }

  Target box;
  Bins bins;
  const Particle* particles;  // in the order of their bins
  const std::int64_t* part_starts;

  struct Tile {
    int corner[3];
    int sides[3];
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, std::int64_t bin) const {
    const Particle* first = particles + part_starts[(bins.first + bin) * Bins::parts];
    const Particle* end = particles + part_starts[(bins.first + bin + 1) * Bins::parts];
    if (first == end) return;
    Tile tile;
    for (int axis = 0; axis < 3; bin /= bins.counts[axis++]) {
      tile.corner[axis] =
          static_cast<int>(bin % bins.counts[axis]) * bins.sides[axis] - box.widths[axis] + 1;
      tile.sides[axis] = bins.sides[axis] + box.widths[axis] - 1;
    }
    auto& scratch = *static_cast<Scratch*>(team.scratch());
    const int cells = tile.sides[0] * tile.sides[1] * tile.sides[2];
    for (int n = team.rank(); n < cells; n += team.size()) scratch.tile[n] = 0;

    for (; first < end; first += lesser<std::int64_t>(batch, end - first)) {
      const auto count = static_cast<int>(lesser<std::int64_t>(batch, end - first));
      for (int n = team.rank(); n < 3 * count; n += team.size())
        weigh(first[n / 3], n / 3, n % 3, tile, scratch);
      team.barrier();
      if constexpr (on_gpu)
        add_by_residue(team, count, tile, scratch);
      else
        add_by_row(count, tile, scratch);
      team.barrier();
    }
    flush(team, tile, scratch.tile);
  }

  // On a GPU, entry n is for the window's cell whose position in the tile is n modulo the width.
  // A start is kept as a multiple of the width, with the rest in its three lowest bits.
  KOKKOS_FORCEINLINE_FUNCTION void weigh(const Particle& particle, int slot, int axis,
                                         const Tile& tile, Scratch& scratch) const {
    const int width = axis == 0 ? box.widths[0] : axis == 1 ? box.widths[1] : box.widths[2];
    const Window window(particle.position[axis], width);
    const int start = window.first - (axis == 0   ? tile.corner[0]
                                      : axis == 1 ? tile.corner[1]
                                                  : tile.corner[2]);
    const int turn = on_gpu ? start % width : 0;
    scratch.starts[slot][axis] = (start - turn) * widest_window + turn;
    for (int n = 0; n < width; ++n)
      scratch.weights[slot][axis][n + turn - (n + turn < width ? 0 : width)] =
          window[n] * (axis == 0 ? particle.strength : 1);
  }

  // A thread owns the cells at one position modulo the width. Every window holds exactly one of
  // them, so all threads are busy, and none needs a barrier between particles.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_by_residue(const Team& team, int count, const Tile& tile,
                                                  Scratch& scratch) const {
    const int* widths = box.widths;
    for (int owner = team.rank(); owner < widths[0] * widths[1] * widths[2]; owner += team.size()) {
      const int residues[] = {owner % widths[0], owner / widths[0] % widths[1],
                              owner / widths[0] / widths[1]};
      for (int n = 0; n < count; ++n) {
        double share = 1;
        int cell = 0;
        PARTITA_UNROLL
        for (int axis = 2; axis >= 0; --axis) {
          const auto start = static_cast<unsigned>(scratch.starts[n][axis]);
          const int turn = start % widest_window;
          share *= scratch.weights[n][axis][residues[axis]];
          cell = cell * tile.sides[axis] + start / widest_window + residues[axis] +
                 (residues[axis] < turn ? widths[axis] : 0);
        }
        scratch.tile[cell] += share;
      }
    }
  }

  void add_by_row(int count, const Tile& tile, Scratch& scratch) const {
    for (int n = 0; n < count; ++n) {
      const auto& weights = scratch.weights[n];
      const auto start = [&](int axis) { return scratch.starts[n][axis] / widest_window; };
      for (int c = 0; c < box.widths[2]; ++c) {
        for (int b = 0; b < box.widths[1]; ++b) {
          double* row = scratch.tile + start(0) +
                        tile.sides[0] * (start(1) + b + tile.sides[1] * (start(2) + c));
          const double share = weights[2][c] * weights[1][b];
          for (int a = 0; a < box.widths[0]; ++a) row[a] += share * weights[0][a];
        }
      }
    }
  }

  // Tiles overlap, so this takes atomics: a few for each cell, not one for each deposit.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void flush(const Team& team, const Tile& tile,
                                         const double* values) const {
    const auto inside = [&](int index, int axis) { return index >= 0 && index < box.sides[axis]; };
    for (int n = team.rank(); n < tile.sides[0] * tile.sides[1] * tile.sides[2]; n += team.size()) {
      const int i = tile.corner[0] + n % tile.sides[0];
      const int j = tile.corner[1] + n / tile.sides[0] % tile.sides[1];
      const int k = tile.corner[2] + n / tile.sides[0] / tile.sides[1];
      if (inside(i, 0) && inside(j, 1) && inside(k, 2)) box.add(i, j, k, values[n]);
    }
  }
};

}  // namespace partita::spread
