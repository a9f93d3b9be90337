// Meshes of many kinds, drawn from a seed.
#pragma once

#include <cmath>
#include <random>

#include "partita/partita.hpp"

struct Shape {
  std::string name;
  int dimensions;
  partita::Point least;  // of a box's sides
  partita::Point most;
};

// Seed 0 has round sizes. Any other scales each kind by 0.7 to 1.4, and turns the thin boxes.
inline std::vector<Shape> draw_shapes(int seed) {
  std::mt19937 random(seed);
  const auto shape = [&](const std::string& kind, int dimensions, int least, int most) {
    const double scale = seed == 0 ? 1 : 0.7 * std::exp2(static_cast<double>(random() % 101) / 100);
    const std::int64_t lo = std::lround(least * scale), hi = std::lround(most * scale);
    Shape drawn{kind + ' ' + std::to_string(lo), dimensions, {1, 1, 1}, {1, 1, 1}};
    if (hi > lo) drawn.name += " to " + std::to_string(hi);
    std::fill_n(drawn.least.begin(), dimensions, lo);
    std::fill_n(drawn.most.begin(), dimensions, hi);
    return drawn;
  };
  Shape thin = shape("thin", 3, 40, 40);
  thin.least[seed % 3] = thin.most[seed % 3] = 2;
  thin.name += std::string(", with 2 along ") + "ijk"[seed % 3];
  return {shape("tiny", 3, 3, 7),    shape("small", 3, 4, 16),  thin,
          shape("1-D", 1, 64, 512),  shape("2-D", 2, 32, 32),   shape("2-D", 2, 16, 96),
          shape("cubes", 3, 16, 16), shape("uneven", 3, 8, 48), shape("large", 3, 48, 128)};
}

// About so many cells, in a whole number of the least boxes.
inline partita::Box domain_for(const Shape& shape, double cells) {
  const double side = std::pow(cells, 1.0 / shape.dimensions);
  partita::Point sides{1, 1, 1};
  for (int axis = shape.dimensions - 1; axis >= 0; --axis) {
    const double wanted = axis == 0 ? cells / static_cast<double>(sides[1] * sides[2]) : side;
    const auto unit = static_cast<double>(shape.least[axis]);
    sides[axis] = shape.least[axis] * std::max(1L, std::lround(wanted / unit));
  }
  return partita::box_of_size(sides);
}

// Cuts a box in two at a drawn place, again and again, so that neighbours do not line up.
inline void cut_up(const partita::Box& box, const Shape& shape, std::mt19937& random,
                   std::vector<partita::Box>& boxes) {
  int axis = -1;
  for (int other = 0; other < shape.dimensions; ++other)
    if (box.extent(other) > shape.most[other] && box.extent(other) >= 2 * shape.least[other] &&
        (axis < 0 || shape.least == shape.most || box.extent(other) >= box.extent(axis)))
      axis = other;
  if (axis < 0) return boxes.push_back(box);
  const std::int64_t least = shape.least[axis];
  const std::int64_t step = least == shape.most[axis] ? least : 1;
  const std::int64_t places = (box.extent(axis) - 2 * least) / step + 1;
  partita::Box low = box, high = box;
  high.lo[axis] += least + step * (static_cast<std::int64_t>(random()) % places);
  low.hi[axis] = high.lo[axis] - 1;
  cut_up(low, shape, random, boxes);
  cut_up(high, shape, random, boxes);
}

inline partita::Layout draw_mesh(const Shape& shape, double cells, int seed) {
  std::mt19937 random(seed);
  std::vector<partita::Box> boxes;
  cut_up(domain_for(shape, cells), shape, random, boxes);
  partita::Layout mesh(shape.dimensions);
  for (const partita::Box& box : boxes) mesh.add(box);
  return mesh;
}

// The middle half of the domain along each axis.
inline partita::Box middle_of(const partita::Layout& mesh) {
  partita::Box middle = mesh.domains()[0];
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    middle.lo[axis] = middle.extent(axis) / 4;
    middle.hi[axis] -= middle.lo[axis];
  }
  return middle;
}

// With a nested level over that middle, whose boxes are about as large.
inline partita::Layout with_finer_level(partita::Layout mesh, Shape shape, int seed) {
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    shape.least[axis] = partita::ceil_div(shape.least[axis], 2);
    shape.most[axis] = partita::ceil_div(shape.most[axis], 2);
  }
  std::mt19937 random(seed);
  std::vector<partita::Box> boxes;
  cut_up(middle_of(mesh), shape, random, boxes);
  for (const partita::Box& box : boxes) mesh.add(partita::refined(box, 2, shape.dimensions), 1);
  return mesh;
}
