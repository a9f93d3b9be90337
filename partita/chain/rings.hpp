// How one tile of a fused chain runs. It marches along k, or along j on a 2-D mesh, a slab of
// planes at a time. In each turn, each link computes just the planes that the slab newly needs of
// it, into a ring that holds the few planes which are still to be read.
#pragma once

#include "partita/chain/outline.hpp"

namespace partita::detail {

struct LinkSchedule {
  enum class Action : std::uint8_t {
    run,
    load,  // it has run already, in a launch before a split, and its values are stored
    skip,  // nothing in this launch reads it
  };

  Reach reach;
  Action action = Action::run;
  bool follows_barrier = false;
};

// The most indices that a link has along an axis of a tile, unless that is the axis of the march.
constexpr int most_tile_side = 1024;

inline Keeping keeping_for(int lanes) {
  return lanes > 1 ? Keeping::shared_rings : Keeping::host_rings;
}

struct RingLayout {
  static constexpr std::int64_t most_bytes = 1 << 24;  // beyond which `rings` is not filled in

  // shape.tile is the largest tile.
  RingLayout(const ChainStructure& chain, const std::vector<LinkSchedule>& schedule,
             const TileShape& shape, int march_axis, Keeping keeping);

  std::vector<PlaneRing> rings;  // for each temporary
  std::int64_t bytes = 0;
};

// With as few barriers as keep each read apart from the writes of its ring. The loads
// come together, after the first link's barrier if it has one.
std::vector<LinkSchedule> schedule_of(const ChainStructure& chain);

}  // namespace partita::detail
