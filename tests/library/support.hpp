// The library's tests use only what a user can: Kokkos and partita/.
#pragma once

#include <gmock/gmock.h>

#include <random>

#include "partita/partita.hpp"

namespace partita::library_test {

using Exec = Kokkos::DefaultExecutionSpace;
using Boxes = std::vector<Box>;

inline std::vector<std::string> every_strategy() {
  std::vector<std::string> names{"fused",     "separate",       "separate/range", "separate/team",
                                 "instances", "instances/team", "graph",          "graph/range",
                                 "padded",    "padded/mdrange", "team-per-box",   "team-per-row"};
  if (!detail::on_gpu) names.emplace_back("box-loop");
  return names;
}

// Some are empty, thin, negative or overlapping, and one stands twice.
inline Boxes ragged_boxes(int seed, int count = 24) {
  std::mt19937 random(seed);
  Boxes boxes(count);
  for (Box& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] = static_cast<int>(random() % 41) - 20;
      box.hi[axis] = box.lo[axis] + (random() % 4 == 0 ? 0 : static_cast<int>(random() % 36) - 2);
    }
  }
  boxes.push_back(boxes.front());
  boxes.push_back({{5, 5, 5}, {1, 1, 9}});  // its extents multiply to a positive number
  return boxes;
}

template <class View>
auto on_host(const View& view) {
  Kokkos::fence();
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class Exception>
auto throws(const std::string& words) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(words));
}

}  // namespace partita::library_test
