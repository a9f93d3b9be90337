// How a launch is laid out: the shape that a case asks for, and the one that was really used.
#pragma once

#include <array>

#include "miniapp/support/value.hpp"
#include "partita/benchmarking.hpp"

namespace partita {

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

// Each throws Unsupported with the reason, if the shape gives that key and it is not `possible`.
void require_shape(bool possible, ShapeKey::Member key, const LaunchShape& shape,
                   const std::string& reason);
void require_tile(bool possible, const LaunchShape& shape, const std::string& reason);

// What does not apply is 0.
struct UsedShape : LaunchShape {
  int block_limit = 0;           // for the block that Kokkos gives a GPU's RangePolicy
  int tile_threads = 0;          // in a tile that is fitted to each box
  std::vector<int> chosen_tile;  // one that Kokkos chose, or the library for a chain

  // Keeps the larger of each size.
  void merge(const UsedShape& other);

  Facts facts() const;
};

}  // namespace partita
