// Properly nested hierarchies of uneven boxes, refined around the surfaces of shapes.
#pragma once

#include "partitions/layout.hpp"
#include "partitions/random.hpp"

namespace partita {

// Lengths are fractions of the domain's longest side, measured from its low corner.
struct Shape {
  enum class Kind { sphere, plane };
  Kind kind = Kind::sphere;
  std::array<double, 3> point{};   // a sphere's centre, or a point of the plane
  std::array<double, 3> normal{};  // plane only; not zero
  double radius = 0;               // sphere only
};

struct AmrRecipe {
  Point domain{};  // level 0's cells; each side a multiple of `block`
  int dimensions = 3;
  int levels = 1;
  int ratio = 2;
  std::int64_t block = 8;  // every side is a multiple of this, and it is a multiple of `ratio`
  std::int64_t longest = 32;
  std::vector<Shape> shapes;
};

// At least one coarse cell lies between a fine box and the edge of the next coarser level.
Layout amr_hierarchy(const AmrRecipe& recipe, Random& random, const Origin& origin);

}  // namespace partita
