// Orders a fused launch's chunks by where their cells lie, whichever boxes they belong to. Box by
// box, a long box has left the cache before the one beside it reads its face.
#pragma once

#include <map>
#include <tuple>

#include "partita/launch/extents.hpp"

namespace partita::detail {

class SpatialOrder {
 public:
  // A run is one such tile of a piece.
  static constexpr std::int64_t tile_rows = 32;
  static constexpr std::int64_t tile_planes = 16;

  // Chunks [first, end) of a piece, which stay together.
  struct Run {
    std::uint32_t piece;
    std::uint32_t first;
    std::uint32_t end;
  };

  // Each piece's chunks come in turn. `cell` is the first of these, along the kernel's axes.
  void add(std::uint32_t piece, const Extents& extents, const Point& cell, int component,
           std::uint32_t chunks = 1);

  std::vector<Run> sorted() &&;

 private:
  using Tile = std::tuple<int, std::int64_t, std::int64_t>;  // component, j and k within a piece
  // A row of tiles along i: its component, level and band, and then its k and j in the layout.
  using TileRow = std::tuple<int, int, std::int64_t, std::int64_t, std::int64_t>;

  std::vector<Run> runs_;
  std::map<TileRow, std::vector<std::pair<std::int64_t, std::size_t>>>
      rows_;  // each run's i and number
  Tile last_tile_;
};

}  // namespace partita::detail
