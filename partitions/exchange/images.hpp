// A cell beyond a periodic side or a wall stands for one inside the domain, which is its image.
#pragma once

#include "partitions/halo_rules.hpp"

namespace partita::detail {

// A bit for each axis along which cells are mirrored. A vector's component changes sign there.
using Mirrored = std::uint8_t;

struct Image {
  Box cells;
  Box inside;
  Mirrored mirrored = 0;

  // The cells that stand for a part of `inside`.
  Box cells_for(const Box& part) const {
    Box found;
    for (int axis = 0; axis < 3; ++axis) {
      found.lo[axis] = first_for(axis, part.lo[axis], part.hi[axis]);
      found.hi[axis] = found.lo[axis] + part.extent(axis) - 1;
    }
    return found;
  }

  // Their lowest index along one axis.
  std::int64_t first_for(int axis, std::int64_t lo, std::int64_t hi) const {
    return cells.lo[axis] +
           ((mirrored >> axis & 1) != 0 ? inside.hi[axis] - hi : lo - inside.lo[axis]);
  }
};

// Cuts `cells` into parts that each have one box as their image. Cells beyond a wall that is kept
// are their own image.
void find_images(const Box& cells, const Box& domain, const HaloRules& rules,
                 std::vector<Image>& images);

}  // namespace partita::detail
