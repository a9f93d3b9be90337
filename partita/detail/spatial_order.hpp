// Orders a fused launch's chunks by where their cells lie, whichever boxes they belong to. Box by
// box, a long box has left the cache before the one beside it reads its face.
#pragma once

#include <tuple>

#include "partita/detail/extents.hpp"

namespace partita::detail {

class SpatialOrder {
 public:
  // Chunks [first, end) of a piece, which stay together.
  struct Run {
    std::uint32_t piece;
    std::uint32_t first;
    std::uint32_t end;
  };

  // Each piece's chunks come in turn. `cell` is the chunk's first, along the kernel's axes.
  void add(std::uint32_t piece, const Extents& extents, const Point& cell, int component);

  std::vector<Run> sorted() &&;

 private:
  using Tile = std::tuple<int, std::int64_t, std::int64_t>;  // component, j and k within a piece
  // The component, level and band, and then the k, j and i of a run in the layout.
  using Key = std::tuple<int, int, std::int64_t, std::int64_t, std::int64_t, std::int64_t>;

  std::vector<Run> runs_;
  std::vector<std::pair<Key, std::size_t>> keys_;  // each with its run
  Tile last_tile_;
};

}  // namespace partita::detail
