// Boxes of cells. Bounds are inclusive; an axis that a layout lacks has lo = hi = 0.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace partita {

using Point = std::array<std::int64_t, 3>;

struct Box {
  Point lo{};
  Point hi{};

  std::int64_t extent(int axis) const { return hi[axis] - lo[axis] + 1; }
  Point extents() const { return {extent(0), extent(1), extent(2)}; }
  std::int64_t cells() const { return extent(0) * extent(1) * extent(2); }
  double volume() const {  // the cells, for a box that may be too large to count
    return static_cast<double>(extent(0)) * static_cast<double>(extent(1)) *
           static_cast<double>(extent(2));
  }
  bool empty() const { return hi[0] < lo[0] || hi[1] < lo[1] || hi[2] < lo[2]; }
  bool operator==(const Box& other) const { return lo == other.lo && hi == other.hi; }
};

inline std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); }
inline std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return -floor_div(-a, b); }

inline Point product(const Point& a, const Point& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

inline Point negated(const Point& a) { return {-a[0], -a[1], -a[2]}; }

inline Box box_of_size(const Point& size) { return {{}, {size[0] - 1, size[1] - 1, size[2] - 1}}; }

inline Box intersection(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.lo[axis] = std::max(a.lo[axis], b.lo[axis]);
    a.hi[axis] = std::min(a.hi[axis], b.hi[axis]);
  }
  return a;
}

inline bool intersects(const Box& a, const Box& b) { return !intersection(a, b).empty(); }

inline Box hull(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.lo[axis] = std::min(a.lo[axis], b.lo[axis]);
    a.hi[axis] = std::max(a.hi[axis], b.hi[axis]);
  }
  return a;
}

inline Box shifted(Box box, const Point& shift) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] += shift[axis];
    box.hi[axis] += shift[axis];
  }
  return box;
}

Box grown(Box box, std::int64_t width, int dimensions);
Box refined(Box box, std::int64_t ratio, int dimensions);
Box coarsened(Box box, std::int64_t ratio);

// With a width for each axis, which is 0 along an axis that the layout lacks.
inline Box grown(Box box, const Point& widths) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] -= widths[axis];
    box.hi[axis] += widths[axis];
  }
  return box;
}

// With a ratio for each axis, which is 1 along an axis that the layout lacks.
inline Box refined(Box box, const Point& ratios) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] *= ratios[axis];
    box.hi[axis] = (box.hi[axis] + 1) * ratios[axis] - 1;
  }
  return box;
}

Box coarsened(Box box, const Point& ratios);

// The coarse cells whose children all lie in `box`.
Box whole_coarse_cells(const Box& box, const Point& ratios);

// How many times as long `fine` is along each axis.
inline Point ratios_of(const Box& fine, const Box& coarse) {
  return {fine.extent(0) / coarse.extent(0), fine.extent(1) / coarse.extent(1),
          fine.extent(2) / coarse.extent(2)};
}

// The layer of `width` cells just outside one face; `side` is -1 or +1.
Box beyond_face(Box box, int axis, int side, std::int64_t width);

// Boxes of nearly equal size that tile `box`, none longer than `longest` along any axis.
std::vector<Box> chop(const Box& box, const Point& longest);

// The same pieces, by their position in a grid.
class Chopping {
 public:
  Chopping(const Box& box, const Point& longest);

  Box grid() const { return box_of_size(counts_); }
  Box piece(const Point& position) const;
  Box meeting(Box cells) const;  // the positions of those that hold these cells of the box

 private:
  Box box_;
  Point counts_{};
};

// Kernels count a piece's cells in 32 bits, which is faster.
constexpr std::int64_t most_piece_cells = 1 << 28;

// Chops a box into pieces of at most `most_cells`, keeping rows and planes whole if it can.
std::vector<Box> box_pieces(const Box& box, std::int64_t most_cells = most_piece_cells);

// Removes the cells of `hole` from a set of disjoint boxes.
void subtract(std::vector<Box>& boxes, const Box& hole);

std::string to_string(const Box& box, int dimensions);

// Calls visit(point) for every cell, i running fastest.
template <class Visit>
void for_each_point(const Box& box, const Visit& visit) {
  for (auto k = box.lo[2]; k <= box.hi[2]; ++k)
    for (auto j = box.lo[1]; j <= box.hi[1]; ++j)
      for (auto i = box.lo[0]; i <= box.hi[0]; ++i) visit(Point{i, j, k});
}

// A cell's position in an array that holds `box` with i running fastest.
inline std::int64_t offset_in(const Box& box, const Point& cell) {
  return cell[0] - box.lo[0] +
         box.extent(0) * (cell[1] - box.lo[1] + box.extent(1) * (cell[2] - box.lo[2]));
}

namespace detail {

// Of several, the first.
inline int longest_axis(const Box& box) {
  const Point sides = box.extents();
  return static_cast<int>(std::max_element(sides.begin(), sides.end()) - sides.begin());
}

// The first `length` layers of cells along an axis, and the rest.
inline std::pair<Box, Box> cut_in_two(const Box& box, int axis, std::int64_t length) {
  Box low = box;
  Box high = box;
  high.lo[axis] += length;
  low.hi[axis] = high.lo[axis] - 1;
  return {low, high};
}

}  // namespace detail
}  // namespace partita
