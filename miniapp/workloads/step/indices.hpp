#pragma once

#include "partita/over.hpp"

namespace partita {

// The indices that a kernel visits in each box. Face i is the low face of cell i.
enum class Indices { cells, ghosts, x_faces, y_faces, z_faces };

inline Indices faces(int axis) {
  return static_cast<Indices>(static_cast<int>(Indices::x_faces) + axis);
}

// `ghosts` stands for the cells and their ghost cells.
inline Over over_of(Indices indices, int ghosts) {
  if (indices == Indices::cells) return Over::cells();
  if (indices == Indices::ghosts) return Over::grown(ghosts);
  return Over::faces(static_cast<int>(indices) - static_cast<int>(Indices::x_faces));
}

inline Box range_of(Indices indices, const Box& box, int ghosts, int dimensions) {
  return over_of(indices, ghosts).of(box, dimensions);
}

}  // namespace partita
