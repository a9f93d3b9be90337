// Chooses a fused chain's tile, threads and slab.
#pragma once

#include "partita/backend/tile_launch.hpp"
#include "partita/chain/rings.hpp"
#include "partita/launch/int_box.hpp"

namespace partita::detail {

struct ChosenTiles {
  TileShape shape;
  int left_for_cache = 0;  // in bytes of a GPU's shared memory
};

// k, unless the boxes and the chain are flat along it.
int march_axis_of(const ChainStructure& chain, const std::vector<IntBox>& boxes);

// Nothing if the chain should run unchained, since no tile that fits would repay what it computes
// twice. Throws std::invalid_argument if `wanted` is impossible.
std::optional<ChosenTiles> choose_shape(const ChainStructure& chain,
                                        const std::vector<IntBox>& boxes, const TileShape& wanted,
                                        const TileLimits& limits);

}  // namespace partita::detail
