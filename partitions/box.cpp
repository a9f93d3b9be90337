#include "partitions/box.hpp"

namespace partita {

Box grown(Box box, std::int64_t width, int dimensions) {
  Point widths{};
  std::fill_n(widths.begin(), dimensions, width);
  return grown(box, widths);
}

Box grown(Box box, const Point& widths) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] -= widths[axis];
    box.hi[axis] += widths[axis];
  }
  return box;
}

Box refined(Box box, std::int64_t ratio, int dimensions) {
  Point ratios{1, 1, 1};
  std::fill_n(ratios.begin(), dimensions, ratio);
  return refined(box, ratios);
}

Box coarsened(Box box, std::int64_t ratio) { return coarsened(box, Point{ratio, ratio, ratio}); }

Box coarsened(Box box, const Point& ratios) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] = floor_div(box.lo[axis], ratios[axis]);
    box.hi[axis] = floor_div(box.hi[axis], ratios[axis]);
  }
  return box;
}

Box beyond_face(Box box, int axis, int side, std::int64_t width) {
  const std::int64_t first = side < 0 ? box.lo[axis] - width : box.hi[axis] + 1;
  box.lo[axis] = first;
  box.hi[axis] = first + width - 1;
  return box;
}

std::vector<Box> chop(const Box& box, const Point& longest) {
  Point counts;
  for (int axis = 0; axis < 3; ++axis) counts[axis] = ceil_div(box.extent(axis), longest[axis]);
  const auto boundary = [&](int axis, std::int64_t n) {
    const std::int64_t extent = box.extent(axis);
    return box.lo[axis] + extent / counts[axis] * n + std::min(n, extent % counts[axis]);
  };
  std::vector<Box> pieces;
  for_each_point(box_of_size(counts), [&](const Point& position) {
    Box& piece = pieces.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      piece.lo[axis] = boundary(axis, position[axis]);
      piece.hi[axis] = boundary(axis, position[axis] + 1) - 1;
    }
  });
  return pieces;
}

void subtract(std::vector<Box>& boxes, const Box& hole) {
  std::vector<Box> rest;
  for (Box box : boxes) {
    if (!intersects(box, hole)) {
      rest.push_back(box);
      continue;
    }
    for (int axis = 2; axis >= 0; --axis) {  // the last axis first keeps rows long
      if (box.lo[axis] < hole.lo[axis]) {
        rest.emplace_back(box).hi[axis] = hole.lo[axis] - 1;
        box.lo[axis] = hole.lo[axis];
      }
      if (box.hi[axis] > hole.hi[axis]) {
        rest.emplace_back(box).lo[axis] = hole.hi[axis] + 1;
        box.hi[axis] = hole.hi[axis];
      }
    }
  }
  boxes = std::move(rest);
}

std::string to_string(const Box& box, int dimensions) {
  const auto listed = [dimensions](const Point& corner) {
    std::string text;
    for (int axis = 0; axis < dimensions; ++axis)
      text += (axis > 0 ? "," : "") + std::to_string(corner[axis]);
    return text;
  };
  return "(" + listed(box.lo) + ") to (" + listed(box.hi) + ")";
}

}  // namespace partita
