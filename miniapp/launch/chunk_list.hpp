// The chunks of a table (see kernels.hpp), in the order in which they are launched.
#pragma once

#include <numeric>

#include "miniapp/launch/kernels.hpp"
#include "miniapp/launch/spatial_order.hpp"

namespace partita {

struct ChunkList {
  Array<Chunk> chunks;
  std::vector<double> cost_before{0};  // each chunk, and the end; only a host deals by cost

  ChunkList() = default;

  // costs[piece] is what one chunk of that piece costs.
  ChunkList(const std::vector<Chunk>& listed, const std::vector<double>& costs)
      : chunks(upload("chunks", listed)) {
    if (!on_gpu)
      for (const Chunk& chunk : listed)
        cost_before.push_back(cost_before.back() + costs[chunk.piece]);
  }
};

// counts[piece] is the number of its chunks.
inline std::vector<Chunk> chunks_by_piece(const std::vector<std::int64_t>& counts) {
  std::vector<Chunk> chunks(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}));
  auto next = chunks.begin();
  for (std::uint32_t piece = 0; piece < counts.size(); ++piece)
    for (std::uint32_t index = 0; index < counts[piece]; ++index) *next++ = {piece, index};
  return chunks;
}

// Notes where an item of a box cut starts.
struct FirstCell {
  int* cell;
  int* component;

  template <int Depth>
  KOKKOS_FUNCTION void operator()(const Column<Depth>& column) const {
    (*this)(Block{{column.i, column.j, column.k}, {}, column.component});
  }
  KOKKOS_FUNCTION void operator()(const Block& block) const {
    for (int axis = 0; axis < 3; ++axis) cell[axis] = block.lo[axis];
    *component = block.component;
  }
};

// cut_of(extents) gives a piece's cut.
template <class CutOf>
std::vector<Chunk> chunks_in_space(const std::vector<Extents>& pieces, const CutOf& cut_of) {
  SpatialOrder order;
  for (std::uint32_t piece = 0; piece < pieces.size(); ++piece) {
    const auto cut = cut_of(pieces[piece]);
    int cell[3]{};
    int component = 0;
    for (std::int64_t item = 0; item < cut.items(); item += lanes) {
      cut.visit(item, FirstCell{cell, &component});
      order.add(piece, pieces[piece], {cell[0], cell[1], cell[2]}, component);
    }
  }
  std::vector<Chunk> chunks;
  for (const SpatialOrder::Run& run : std::move(order).sorted())
    for (auto index = run.first; index < run.end; ++index) chunks.push_back({run.piece, index});
  return chunks;
}

}  // namespace partita
