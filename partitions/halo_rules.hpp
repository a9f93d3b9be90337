// Which ghost cells are filled, and with what.
#pragma once

#include "partitions/box.hpp"

namespace partita {

// How a cell is found from a coarser level. docs/levels.md has the formulas.
enum class Prolongation { constant, minmod, mc };

// What the ghost cells beyond a side of the domain get.
enum class Wall {
  keep,     // nothing, so that the user can set them
  outflow,  // the nearest cell inside
  reflect,  // their mirror image
};

using Walls = std::array<std::array<Wall, 2>, 3>;  // for each axis, the low side and the high one

struct HaloRules {
  Point widths{1, 1, 1};  // one along an axis that the layout lacks counts as 0
  std::array<bool, 3> periodic{};
  bool coupled = false;  // whether other levels fill what a box's own level lacks
  bool corners = false;  // whether edges and corners are filled, or only faces
  Prolongation prolongation = Prolongation::constant;
  Walls walls{};
  Point staggered{};  // 1 along each axis on whose faces the values lie

  int widest() const { return static_cast<int>(*std::max_element(widths.begin(), widths.end())); }
  bool is_staggered() const { return staggered != Point{}; }
  Box indices_of(const Box& cells) const { return {cells.lo, shifted(cells, staggered).hi}; }
  bool wraps() const { return periodic[0] || periodic[1] || periodic[2]; }
};

}  // namespace partita
