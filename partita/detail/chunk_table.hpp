// The table through which a fused launch deals work by size. It lists chunks of `lanes` items, each
// naming its piece, so a warp finds its work in two loads, with no search and no padding to the
// largest box. It holds geometry only, and serves any kernel that has its tiling.
#pragma once

#include "partita/detail/host_shares.hpp"
#include "partita/detail/spatial_order.hpp"
#include "partita/detail/tilings.hpp"

namespace partita::detail {

struct alignas(8) Chunk {
  std::uint32_t piece;
  std::uint32_t index;  // among the piece's chunks
};

// Consecutive chunks of a table.
template <class Tiling>
struct ChunkRange {
  const Tiling* tilings;  // by piece
  const Chunk* chunks;
  const double* cost_before;  // each chunk, and the end; only a host deals by cost
  std::int64_t count;
};

// Notes where an item of a box's tiling starts.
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

template <class Tiling>
class ChunkTable {
 public:
  ChunkTable() = default;

  // Lists the chunks piece by piece. `cells` has each piece's size.
  ChunkTable(const Space& space, const std::vector<Tiling>& tilings,
             const std::vector<std::int64_t>& cells, int items_per_chunk = lanes)
      : tilings_(copy_to(space, "tilings", tilings)) {
    for (std::size_t piece = 0; piece < tilings.size(); ++piece) {
      const std::int64_t count = ceil_div(tilings[piece].items(), items_per_chunk);
      first_chunk_.push_back(size() + count);
      costs_.push_back(chunk_overhead + static_cast<double>(cells[piece]) /
                                            static_cast<double>(std::max<std::int64_t>(count, 1)));
    }
    std::vector<Chunk> chunks;
    chunks.reserve(size());
    for (std::uint32_t piece = 0; piece < tilings.size(); ++piece)
      for (std::uint32_t index = 0; index < first_chunk_[piece + 1] - first_chunk_[piece]; ++index)
        chunks.push_back({piece, index});
    list(space, chunks);
  }

  // The same chunks in SpatialOrder. Its pieces are mixed, so only all() is of use.
  ChunkTable in_space(const Space& space, const std::vector<Tiling>& tilings,
                      const std::vector<Extents>& pieces) const {
    SpatialOrder order;
    for (std::uint32_t piece = 0; piece < pieces.size(); ++piece) {
      int cell[3]{};
      int component = 0;
      for (std::int64_t item = 0; item < tilings[piece].items(); item += lanes) {
        tilings[piece].visit(item, FirstCell{cell, &component});
        order.add(piece, pieces[piece], {cell[0], cell[1], cell[2]}, component);
      }
    }
    std::vector<Chunk> chunks;
    for (const SpatialOrder::Run& run : std::move(order).sorted())
      for (auto index = run.first; index < run.end; ++index) chunks.push_back({run.piece, index});
    ChunkTable table = *this;
    table.list(space, chunks);
    return table;
  }

  std::int64_t size() const { return first_chunk_.back(); }

  ChunkRange<Tiling> all() const { return of_pieces(0, first_chunk_.size() - 1); }

  ChunkRange<Tiling> of_pieces(std::size_t first_piece, std::size_t end_piece) const {
    const std::int64_t first = first_chunk_[first_piece];
    return {tilings_.data(), chunks_.data() + first, on_gpu ? nullptr : &cost_before_[first],
            first_chunk_[end_piece] - first};
  }

 private:
  void list(const Space& space, const std::vector<Chunk>& chunks) {
    chunks_ = copy_to(space, "chunks", chunks);
    cost_before_.assign(1, 0);
    if (!on_gpu)
      for (const Chunk& chunk : chunks)
        cost_before_.push_back(cost_before_.back() + costs_[chunk.piece]);
  }

  Array<Tiling> tilings_;
  Array<Chunk> chunks_;
  std::vector<std::int64_t> first_chunk_{0};  // of each piece, and the end
  std::vector<double> costs_;                 // of one chunk, by piece
  std::vector<double> cost_before_{0};
};

}  // namespace partita::detail
