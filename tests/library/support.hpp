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
                                 "padded",    "padded/mdrange", "team-per-box",   "team-per-row",
                                 "unchained"};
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

struct Watched {
  std::vector<std::string> launches;
  int fences = 0;
  int allocations = 0;
};

inline Watched watched;

template <class Work>
Watched watch(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto note_launch = [](const char* label, std::uint32_t, std::uint64_t*) {
    watched.launches.emplace_back(label);
  };
  watched = {};
  tools::set_begin_parallel_for_callback(note_launch);
  tools::set_begin_parallel_reduce_callback(note_launch);
  tools::set_allocate_data_callback([](Kokkos::Profiling::SpaceHandle, const char*, const void*,
                                       std::uint64_t) { ++watched.allocations; });
  // Kokkos adds fences of its own for a tool's sake.
  tools::set_begin_fence_callback([](const char* name, std::uint32_t, std::uint64_t*) {
    watched.fences += std::string(name).find("Tool") == std::string::npos ? 1 : 0;
  });
  work();
  tools::set_callbacks({});
  return watched;
}

}  // namespace partita::library_test
