#include "partitions/box.hpp"

namespace partita {

Box grown(Box box, std::int64_t width, int dimensions) {
  Point widths{};
  std::fill_n(widths.begin(), dimensions, width);
  return grown(box, widths);
}

Box refined(Box box, std::int64_t ratio, int dimensions) {
  Point ratios{1, 1, 1};
  std::fill_n(ratios.begin(), dimensions, ratio);
  return refined(box, ratios);
}

Box coarsened(Box box, std::int64_t ratio) { return coarsened(box, Point{ratio, ratio, ratio}); }

Box coarsened(Box box, const Point& ratios) {
  for (int axis = 0; axis < 3; ++axis) {
    if (ratios[axis] == 1) continue;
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

Chopping::Chopping(const Box& box, const Point& longest) : box_(box) {
  for (int axis = 0; axis < 3; ++axis) counts_[axis] = ceil_div(box.extent(axis), longest[axis]);
}

// The first pieces are one cell longer than the others.
Box Chopping::piece(const Point& position) const {
  Box cells;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t side = box_.extent(axis) / counts_[axis];
    const std::int64_t longer = box_.extent(axis) % counts_[axis];
    cells.lo[axis] = box_.lo[axis] + side * position[axis] + std::min(position[axis], longer);
    cells.hi[axis] = cells.lo[axis] + side - (position[axis] < longer ? 0 : 1);
  }
  return cells;
}

Box Chopping::meeting(Box cells) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t side = box_.extent(axis) / counts_[axis];
    const std::int64_t longer = box_.extent(axis) % counts_[axis];
    for (std::int64_t* bound : {&cells.lo[axis], &cells.hi[axis]}) {
      const std::int64_t offset = *bound - box_.lo[axis];
      *bound = std::max(offset / (side + 1), (offset - longer) / side);
    }
  }
  return cells;
}

std::vector<Box> chop(const Box& box, const Point& longest) {
  const Chopping chopping(box, longest);
  std::vector<Box> pieces;
  for_each_point(chopping.grid(), [&](const Point& at) { pieces.push_back(chopping.piece(at)); });
  return pieces;
}

std::vector<Box> box_pieces(const Box& box, std::int64_t most_cells) {
  const std::int64_t length = std::min(box.extent(0), most_cells);
  const std::int64_t rows = std::min(box.extent(1), most_cells / length);
  return chop(box, {length, rows, most_cells / (length * rows)});
}

void subtract(std::vector<Box>& boxes, const Box& hole) {
  for (std::size_t n = 0; n < boxes.size();) {
    Box box = boxes[n];
    if (!intersects(box, hole)) {
      ++n;
      continue;
    }
    boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(n));
    const auto keep = [&]() -> Box& {
      return *boxes.insert(boxes.begin() + static_cast<std::ptrdiff_t>(n++), box);
    };
    for (int axis = 2; axis >= 0; --axis) {  // the last axis first keeps rows long
      if (box.lo[axis] < hole.lo[axis]) {
        keep().hi[axis] = hole.lo[axis] - 1;
        box.lo[axis] = hole.lo[axis];
      }
      if (box.hi[axis] > hole.hi[axis]) {
        keep().lo[axis] = hole.hi[axis] + 1;
        box.hi[axis] = hole.hi[axis];
      }
    }
  }
}

Box whole_coarse_cells(const Box& box, const Point& ratios) {
  return coarsened(grown(box, {1 - ratios[0], 1 - ratios[1], 1 - ratios[2]}), ratios);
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
