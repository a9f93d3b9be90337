// Prolongation with limited slopes, as a body for the chunk-level entry. docs/levels.md has the
// formulas.
#pragma once

#include "partita/halo/bodies.hpp"

namespace partita::detail {

KOKKOS_FORCEINLINE_FUNCTION double minmod(double a, double b) {
  return a > 0 && b > 0 ? lesser(a, b) : a < 0 && b < 0 ? -lesser(-a, -b) : 0;
}

// Its cells are the parents, so each one's slopes are found once for all its children.
template <class T>
struct SlopedProlongation {
  Window<T> coarse;
  const std::uint8_t* has_value;  // with the same strides; null if all cells have one
  Window<T> fine;
  const Refinement& refinement;
  const int (&extent)[3];             // of the children
  const std::uint8_t (&has_axis)[3];  // of the mesh
  bool is_mc;
  double sign;

  template <class Cells>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Cells& cells) const {
    cells.for_each([&](int i, int j, int k) PARTITA_INLINE_LAMBDA { prolong(i, j, k); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void prolong(int i, int j, int k) const {
    const std::int64_t own = &coarse(i, j, k) - coarse.first;
    const double centre = coarse.first[own];
    const int steps[3]{has_axis[0] * coarse.strides[0], has_axis[1] * coarse.strides[1],
                       has_axis[2] * coarse.strides[2]};
    // A cell with no value counts as the centre, which neither gives a slope nor moves a bound.
    const auto difference = [&](int offset) PARTITA_INLINE_LAMBDA {
      const bool is_missing = has_value != nullptr && has_value[own + offset] == 0;
      return is_missing ? 0 : coarse.first[own + offset] - centre;
    };

    double half_steps[3];  // from one child to the next, halved
    double furthest = 0;   // that a child is from the centre
    PARTITA_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double left = -difference(-steps[axis]);
      const double right = difference(steps[axis]);
      const double least = minmod(left, right);
      half_steps[axis] =
          (is_mc ? minmod(2 * least, 0.5 * (left + right)) : least) * refinement.half_width[axis];
      furthest += fabs(half_steps[axis]) * (refinement.ratio[axis].value() - 1);
    }
    if (is_mc && furthest > 0) {
      double above = 0;
      double below = 0;
      PARTITA_KEEP_LOOP
      for (int plane = -1; plane <= 1; ++plane) {
        PARTITA_UNROLL
        for (int n = 0; n < 9; ++n) {
          const double other =
              difference((n % 3 - 1) * steps[0] + (n / 3 - 1) * steps[1] + plane * steps[2]);
          above = -lesser(-above, -other);
          below = lesser(below, other);
        }
      }
      const double scale = lesser(1.0, lesser(above, -below) / furthest);
      for (double& half_step : half_steps) half_step *= scale;
    }
    set_children({i, j, k}, centre, half_steps);
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_children(const int (&parent)[3], double centre,
                                                const double (&half_steps)[3]) const {
    int lo[3], end[3], twice_middle[3];
    PARTITA_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int ratio = refinement.ratio[axis].value();
      const int first = parent[axis] * ratio - refinement.skipped[axis];
      lo[axis] = first < 0 ? 0 : first;
      end[axis] = lesser(first + ratio, extent[axis]);
      twice_middle[axis] = 2 * first + ratio - 1;
    }
    const auto change = [&](int axis, int index) PARTITA_INLINE_LAMBDA {
      return half_steps[axis] * (2 * index - twice_middle[axis]);
    };
    PARTITA_KEEP_LOOP
    for (int k = lo[2]; k < end[2]; ++k) {
      PARTITA_KEEP_LOOP
      for (int j = lo[1]; j < end[1]; ++j) {
        PARTITA_KEEP_LOOP
        for (int i = lo[0]; i < end[0]; ++i) {
          if constexpr (!on_gpu) keep_loop_scalar();
          fine(i, j, k) =
              static_cast<T>(sign * (centre + (change(2, k) + change(1, j) + change(0, i))));
        }
      }
    }
  }
};

}  // namespace partita::detail
