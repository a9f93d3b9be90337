#pragma once

#include "partitions/box.hpp"

namespace partita::detail {

// The axis of the layout that each of a kernel's i, j and k follows.
using Axes = std::array<int, 3>;

// What a piece of work covers. A flat array has only `i`. Each component of a box is more work of
// the same shape: a loop over them in the body would cost a GPU thread its registers.
struct Extents {
  std::int64_t i;
  std::int64_t j = 1;
  std::int64_t k = 1;
  int components = 1;

  // Where a box lies in the layout, so that it can be launched beside its neighbours.
  int level = 0;
  Point corner{};
  Axes axes{0, 1, 2};

  static Extents of(const Box& box, int level = 0, int components = 1,
                    const Axes& axes = {0, 1, 2}) {
    return {box.extent(axes[0]),
            box.extent(axes[1]),
            box.extent(axes[2]),
            components,
            level,
            box.lo,
            axes};
  }
  std::int64_t cells() const { return i * j * k * components; }
};

}  // namespace partita::detail
