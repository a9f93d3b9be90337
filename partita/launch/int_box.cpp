#include "partita/launch/int_box.hpp"

#include <limits>
#include <stdexcept>

#include "partita/support/text.hpp"

namespace partita::detail {

std::vector<IntBox> int_boxes(const std::vector<Box>& boxes) {
  using Limits = std::numeric_limits<int>;
  std::vector<IntBox> narrow;
  narrow.reserve(boxes.size());
  for (const Box& box : boxes) {
    const auto refuse = [&](const char* cause) {
      throw std::length_error("partita::Plan: box " + std::to_string(narrow.size()) + ", " +
                              to_string(box, 3) + ", " + cause);
    };
    // A loop's end lies one beyond the box.
    for (int axis = 0; axis < 3 && !box.empty(); ++axis)
      if (box.lo[axis] < Limits::min() || box.hi[axis] >= Limits::max())
        refuse("has indices too large for int; shift it, or use indices local to the box");
    if (!box.empty() && box.volume() > Limits::max())
      refuse("has more cells than an int can count; chop it into smaller boxes");
    narrow.push_back(IntBox::of(box));
  }
  return narrow;
}

IntBox largest_box(const std::vector<IntBox>& boxes) {
  IntBox largest;
  for (const IntBox& box : boxes)
    if (box.cells() > largest.cells()) largest = box;
  return largest;
}

IntBox padded_box(const std::vector<IntBox>& boxes, Policy policy) {
  if (policy == Policy::range) return largest_box(boxes);
  IntBox largest;
  for (const IntBox& box : boxes)
    for (int axis = 0; axis < 3; ++axis)
      largest.extent[axis] = std::max(largest.extent[axis], box.extent[axis]);
  return largest;
}

double padded_cells(const std::vector<IntBox>& boxes, Policy policy) {
  auto cells = static_cast<double>(boxes.size());
  for (const int extent : padded_box(boxes, policy).extent) cells *= extent;
  return cells;
}

}  // namespace partita::detail
