#pragma once

#include "partitions/box.hpp"

namespace partita {

// The indices that a kernel visits in each box. Face i is the low face of cell i.
enum class Over { cells, ghosts, x_faces, y_faces, z_faces };

inline Over faces(int axis) { return static_cast<Over>(static_cast<int>(Over::x_faces) + axis); }

// `ghosts` stands for the cells and their ghost cells.
inline Box range_of(Over over, Box box, int ghosts, int dimensions) {
  if (over == Over::ghosts) return grown(box, ghosts, dimensions);
  for (int axis = 0; axis < dimensions; ++axis)
    if (over == faces(axis)) ++box.hi[axis];
  return box;
}

}  // namespace partita
