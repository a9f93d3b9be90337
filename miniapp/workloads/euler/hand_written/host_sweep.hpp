// A stage for a host thread. It takes a tile plane by plane and row by row, with three planes of
// primitives in its cache. Along j and k it carries a face's state and flux on to the next cell, so
// each slope and each flux is found once, in a vectorised loop along i.
#pragma once

#include "miniapp/workloads/euler/hand_written/stage.hpp"
#include "miniapp/workloads/euler/options.hpp"
#include "partita/detail/tilings.hpp"

namespace partita::euler {

// Five divisions would take a CPU longer than all the rest, so this inverts their product.
KOKKOS_FORCEINLINE_FUNCTION State slope_by_one_division(const State& below, const State& w,
                                                        const State& above) {
  const auto part = [&](int c) { return HalfSlope(w[c] - below[c], above[c] - w[c]); };
  const State top = state_of([&](int c) { return part(c).numerator; });
  const State d = state_of([&](int c) { return part(c).denominator; });
  const double d01 = d[0] * d[1];
  const double d23 = d[2] * d[3];
  const double over_all = 1 / (d01 * d23 * d[4]);
  const double over_01 = over_all * d[4] * d23;
  const double over_23 = over_all * d[4] * d01;
  return {{top[0] * (over_01 * d[1]), top[1] * (over_01 * d[0]), top[2] * (over_23 * d[3]),
           top[3] * (over_23 * d[2]), top[4] * (over_all * (d01 * d23))}};
}

class HostSweep {
 public:
  explicit HostSweep(const Stage& stage)
      : stage_(stage), ghost_rows_(stage.dimensions > 1 ? ghosts : 0) {}

  void run(const Block& block) {
    const auto part = [&](int axis, int most) {
      return static_cast<int>(even_part(block.end[axis] - block.lo[axis], most));
    };
    const int length = part(0, longest_row);
    pitch_ = static_cast<int>(ceil_div(length, margin)) * margin + margin;
    const int rows = part(1, (plane_cells - margin) / pitch_ - 2 * ghosts);
    for (int j = block.lo[1]; j < block.end[1]; j += rows) {
      for (int i = block.lo[0]; i < block.end[0]; i += length) {
        corner_ = stage_.offset(i, j, 0);
        length_ = lesser(length, block.end[0] - i);
        rows_ = lesser(rows, block.end[1] - j);
        sweep_tile(block.lo[2], block.end[2]);
      }
    }
  }

 private:
  static constexpr int longest_row = 64;
  static constexpr int margin = 2 * ghosts;  // between rows, and a vector's length
  static constexpr int row_cells = longest_row + 2 * margin;
  static constexpr int plane_cells = 1384;

  // A row of states, from its first own cell.
  template <int Stride>
  struct Cells {
    double* values;

    KOKKOS_FORCEINLINE_FUNCTION State at(int i, int axis = 0) const {
      return CellValues<double>{values + i, Stride}.get(axis);
    }
    KOKKOS_FORCEINLINE_FUNCTION void set(int i, const State& state, int axis = 0) const {
      CellValues<double>{values + i, Stride}.set(state, axis);
    }
  };
  using PlaneRow = Cells<plane_cells>;
  using LoneRow = Cells<row_cells>;

  template <int Count>
  struct alignas(64) States {
    double values[components * Count];
  };
  using Plane = States<plane_cells>;
  using Row = States<row_cells>;

  static LoneRow cells_of(Row& row) { return {row.values + margin}; }
  PlaneRow row_of(Plane& plane, int j) const {
    return {plane.values + margin + (j + ghosts) * pitch_};
  }
  PlaneRow primitives(int j, int k) { return row_of(primitives_[(k + 3) % 3], j); }
  int first_cell(int j, int k) const { return corner_ + stage_.offset(0, j, k); }

  void sweep_tile(int first, int end) {
    const bool is_3d = stage_.dimensions == 3;
    const int lead = is_3d ? ghosts : 0;
    for (int k = first - 2 * lead; k < end; ++k) {
      const bool needs_ghosts = k + lead >= first && k + lead < end;
      for (int j = needs_ghosts ? -ghost_rows_ : 0; j < rows_ + (needs_ghosts ? ghost_rows_ : 0);
           ++j)
        find_primitives(j, k + lead, needs_ghosts ? ghosts : 0);
      if (k >= first - lead) sweep_plane(k, k - first);
    }
  }

  // The two turns before a tile's first row or plane only find what that one needs.
  void sweep_plane(int k, int turn) {
    for (int j = turn >= 0 ? -ghost_rows_ : 0; j < rows_; ++j) {
      fetch_ahead(j, k);
      if (stage_.dimensions == 3 && j >= 0)
        cross<2>(turn, primitives(j, k), primitives(j, k + 1), primitives(j, k + 2),
                 row_of(high_sides_k_, j), row_of(fluxes_k_, j));
      if (turn < 0) continue;
      if (stage_.dimensions > 1)
        cross<1>(j, primitives(j, k), primitives(j + 1, k), primitives(j + 2, k),
                 cells_of(high_sides_j_), cells_of(fluxes_j_));
      if (j >= 0) finish_row(j, k);
    }
  }

  // So that memory works while the thread divides.
  void fetch_ahead(int j, int k) const {
    constexpr int line = 8;
    for (int c = 0; c < components; ++c) {
      for (int i = 0; i < length_ + line; i += line) {
        const std::ptrdiff_t at = first_cell(j + 1, k) + i + std::ptrdiff_t{c} * stage_.component;
        host_prefetch(stage_.from + at + std::ptrdiff_t{3} * stage_.plane);
        host_prefetch(stage_.to + at);
      }
    }
  }

  PARTITA_TILE_LOOP void find_primitives(int j, int k, int beyond) {
    const Stage stage = stage_;
    const PlaneRow w = primitives(j, k);
    const int first = first_cell(j, k);
    const int end = length_ + beyond;
    PARTITA_VECTORISE
    for (int i = -beyond; i < end; ++i) w.set(i, stage.primitive_at(first + i));
  }

  // Finds the fluxes through the high faces of row `w`, and from them the net flux along the axis.
  template <int Axis, class Carried>
  PARTITA_TILE_LOOP void cross(int turn, PlaneRow w, PlaneRow above, PlaneRow beyond,
                               Carried high_sides, Carried fluxes) {
    const LoneRow net_flux = cells_of(Axis == 1 ? net_flux_j_ : net_flux_k_);
    const auto slope = [=](int i) PARTITA_INLINE_LAMBDA {
      return slope_by_one_division(w.at(i, Axis), above.at(i, Axis), beyond.at(i, Axis));
    };
    const auto next_flux = [=](int i) PARTITA_INLINE_LAMBDA {
      const State change = slope(i);
      const State flux = face_flux(high_sides.at(i), above.at(i, Axis) - change);
      high_sides.set(i, above.at(i, Axis) + change);
      return flux;
    };
    if (turn == -2)
      return for_row(
          [=](int i) PARTITA_INLINE_LAMBDA { high_sides.set(i, above.at(i, Axis) + slope(i)); });
    if (turn == -1)
      return for_row([=](int i) PARTITA_INLINE_LAMBDA { fluxes.set(i, next_flux(i)); });
    for_row([=](int i) PARTITA_INLINE_LAMBDA {
      const State flux_out = next_flux(i);
      net_flux.set(i, fluxes.at(i) - flux_out, Axis);
      fluxes.set(i, flux_out);
    });
  }

  // Along i a cell cannot hand anything on, so slopes and fluxes take a loop each.
  PARTITA_TILE_LOOP void finish_row(int j, int k) {
    const PlaneRow w = primitives(j, k);
    const LoneRow slopes = cells_of(slopes_i_);
    const LoneRow fluxes = cells_of(fluxes_i_);
    const LoneRow along_j = cells_of(net_flux_j_);
    const LoneRow along_k = cells_of(net_flux_k_);
    const Stage stage = stage_;
    const double dt = *stage.dt;
    const int first = first_cell(j, k);
    for_row(
        [=](int i) PARTITA_INLINE_LAMBDA {
          slopes.set(i, slope_by_one_division(w.at(i - 1), w.at(i), w.at(i + 1)));
        },
        -1, 1);
    for_row(
        [=](int i) PARTITA_INLINE_LAMBDA {
          fluxes.set(i, face_flux(w.at(i - 1) + slopes.at(i - 1), w.at(i) - slopes.at(i)));
        },
        0, 1);
    for_row([=](int i) PARTITA_INLINE_LAMBDA {
      stage.advance(first + i, dt, fluxes.at(i) - fluxes.at(i + 1) + along_j.at(i) + along_k.at(i));
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_row(const Visit& visit, int first = 0,
                                           int beyond = 0) const {
    const int end = length_ + beyond;
    PARTITA_VECTORISE
    for (int i = first; i < end; ++i) visit(i);
  }

  Stage stage_;
  int ghost_rows_;
  int pitch_ = 0;

  // Of the present tile.
  int corner_ = 0;
  int length_ = 0;
  int rows_ = 0;

  Plane primitives_[3];
  Plane high_sides_k_;
  Plane fluxes_k_;
  Row high_sides_j_;
  Row fluxes_j_;
  Row slopes_i_;
  Row fluxes_i_;
  Row net_flux_j_{};  // they stay 0 along an axis that the layout lacks
  Row net_flux_k_{};
};

inline void take_stage(const Stage& stage, const Block& block) { HostSweep(stage).run(block); }

}  // namespace partita::euler
