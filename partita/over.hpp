#pragma once

#include <array>
#include <stdexcept>
#include <string>

#include "partitions/exchange/loop_order.hpp"

namespace partita {

namespace detail {

// How many indices a range has beyond a box's cells, below and above them along each axis.
struct Reach {
  int below[3]{};
  int above[3]{};

  int across(int axis) const { return below[axis] + above[axis]; }
};

// An empty box stays empty.
inline Box extended(Box box, const Reach& reach) {
  for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
    box.lo[axis] -= reach.below[axis];
    box.hi[axis] += reach.above[axis];
  }
  return box;
}

}  // namespace detail

// The indices that a temporary has in each box. The forms combine, as in Over::faces(0).grown(1) or
// Over::faces(0) + Over::grown(1). Each throws std::invalid_argument for a negative width, or for
// an axis other than 0, 1 or 2.
class Over {
 public:
  class Combining;
  using Widths = std::array<int, 3>;

  Over() = default;

  static Combining cells();
  static Combining grown(int width);  // along the axes that the plan's mesh has
  static Combining grown(int i, int j, int k);
  static Combining grown(const Widths& below, const Widths& above);
  static Combining faces(int axis);  // face i is the low face of cell i

  Combining operator+(const Over& other) const;

  // These indices, for a box of a mesh with so many dimensions.
  Box of(const Box& box, int dimensions) const {
    return detail::extended(box, reach({true, dimensions > 1, dimensions > 2}));
  }

  detail::Reach reach(const std::array<bool, 3>& has_axis) const {
    detail::Reach all = reach_;
    for (int axis = 0; axis < 3; ++axis) {
      all.below[axis] += has_axis[axis] ? on_own_axes_ : 0;
      all.above[axis] += has_axis[axis] ? on_own_axes_ : 0;
    }
    return all;
  }

  Over in_order(detail::LoopOrder order) const {
    Over swapped = *this;
    std::swap(swapped.reach_.below[0], swapped.reach_.below[order.fastest]);
    std::swap(swapped.reach_.above[0], swapped.reach_.above[order.fastest]);
    return swapped;
  }

 private:
  static int checked(int width) {
    constexpr int widest = 1 << 16;
    if (width < 0 || width > widest)
      throw std::invalid_argument("partita::Over: a width must be from 0 to " +
                                  std::to_string(widest) + ", not " + std::to_string(width));
    return width;
  }

  detail::Reach reach_;
  int on_own_axes_ = 0;
};

// C++ lets no class have both a static function and a member of one name.
class Over::Combining : public Over {
 public:
  Combining grown(int width) const { return *this + Over::grown(width); }
  Combining grown(int i, int j, int k) const { return *this + Over::grown(i, j, k); }
  Combining grown(const Widths& below, const Widths& above) const {
    return *this + Over::grown(below, above);
  }
  Combining faces(int axis) const { return *this + Over::faces(axis); }
};

inline Over::Combining Over::cells() { return {}; }

inline Over::Combining Over::grown(int width) {
  Combining over;
  over.on_own_axes_ = checked(width);
  return over;
}

inline Over::Combining Over::grown(int i, int j, int k) {
  return grown(Widths{i, j, k}, Widths{i, j, k});
}

inline Over::Combining Over::grown(const Widths& below, const Widths& above) {
  Combining over;
  for (int axis = 0; axis < 3; ++axis) {
    over.reach_.below[axis] = checked(below[axis]);
    over.reach_.above[axis] = checked(above[axis]);
  }
  return over;
}

inline Over::Combining Over::faces(int axis) {
  if (axis < 0 || axis > 2)
    throw std::invalid_argument("partita::Over::faces: the axis must be 0, 1 or 2, not " +
                                std::to_string(axis));
  Combining over;
  over.reach_.above[axis] = 1;
  return over;
}

inline Over::Combining Over::operator+(const Over& other) const {
  Combining sum;
  sum.on_own_axes_ = checked(on_own_axes_ + other.on_own_axes_);
  for (int axis = 0; axis < 3; ++axis) {
    sum.reach_.below[axis] = checked(reach_.below[axis] + other.reach_.below[axis]);
    sum.reach_.above[axis] = checked(reach_.above[axis] + other.reach_.above[axis]);
  }
  return sum;
}

}  // namespace partita
