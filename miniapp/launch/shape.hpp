// How a launch is laid out: its Kokkos policy and its shape.
#pragma once

#include <array>

#include "miniapp/value.hpp"

namespace partita {

enum class Policy { range, mdrange, team };

const std::vector<std::string>& policy_names();
inline const std::string& name_of(Policy policy) {
  return policy_names()[static_cast<int>(policy)];
}

// 0 leaves a choice to Partita.
struct LaunchShape {
  int team = 0;     // threads in a team
  int vector = 0;   // vector lanes for each of them
  int league = 0;   // the most teams in a launch; by default each has one share of the work
  int cells = 0;    // that a thread takes at a time
  int segment = 0;  // that a team takes at a time: bytes of a sieve, or cells of a sum
  int instances = 0;
  std::array<int, 3> tile{};  // of an MDRange: in threads on a GPU, and in cells on a host

  std::int64_t tile_size() const { return std::int64_t{tile[0]} * tile[1] * tile[2]; }

  // Without what means nothing under this policy.
  LaunchShape under(Policy policy) const;

  Facts given() const;
};

struct ShapeKey {
  using Member = int LaunchShape::*;

  const char* name;
  Member member;
};

// All but the tile.
constexpr std::array<ShapeKey, 6> shape_keys{{{"team", &LaunchShape::team},
                                              {"vector", &LaunchShape::vector},
                                              {"league", &LaunchShape::league},
                                              {"cells", &LaunchShape::cells},
                                              {"segment", &LaunchShape::segment},
                                              {"instances", &LaunchShape::instances}}};

std::string tile_text(const std::array<int, 3>& tile);  // 128x2

}  // namespace partita
