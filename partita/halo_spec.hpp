#pragma once

#include <optional>

#include "partitions/halo_rules.hpp"

namespace partita {

// Which ghost cells a Halo fills.
struct HaloSpec {
  std::array<int, 3> ghosts{1, 1, 1};  // for each axis; 0 on one that the boxes lack
  bool corners = true;                 // edges and corners too, or else only faces
  std::array<bool, 3> periodic{};
  std::optional<Box> domain =
      {};                      // on level 0; by default a layout's own, or the boxes' bounding box
  bool between_levels = true;  // whether other levels fill what a box's own level lacks
  Prolongation prolongation = Prolongation::constant;
  Walls walls{};  // [axis][0] is the low side, and [axis][1] the high one; a periodic axis has none
};

}  // namespace partita
