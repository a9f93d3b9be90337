// The table through which a fused launch deals work by size. It lists chunks of `lanes` items, each
// naming its piece, so a warp finds its work in two loads, with no search and no padding to the
// largest box. It holds geometry only.
#pragma once

#include "partita/launch/host_shares.hpp"
#include "partita/launch/spatial_order.hpp"
#include "partita/launch/tilings.hpp"

namespace partita::detail {

struct alignas(8) Chunk {
  std::uint32_t piece;
  std::uint32_t index;  // among the piece's chunks
};

// Consecutive chunks of a table.
struct ChunkRange {
  const Chunk* chunks;
  const double* cost_before;  // each chunk, and the end; only a host deals by cost
  std::int64_t count;
};

struct PieceSize {
  std::int64_t chunks;
  std::int64_t cells;
};

class ChunkTable {
 public:
  ChunkTable() = default;

  // Lists the chunks piece by piece.
  ChunkTable(const Space& space, const std::vector<PieceSize>& pieces);

  // The same chunks in this order. It mixes the pieces, so only all() is of use.
  ChunkTable reordered(const Space& space, const std::vector<SpatialOrder::Run>& runs) const;

  ChunkRange all() const { return of_pieces(0, first_chunk_.size() - 1); }

  ChunkRange of_pieces(std::size_t first_piece, std::size_t end_piece) const {
    const std::int64_t first = first_chunk_[first_piece];
    return {chunks_.data() + first, on_gpu ? nullptr : &cost_before_[first],
            first_chunk_[end_piece] - first};
  }

 private:
  void list(const Space& space, const std::vector<SpatialOrder::Run>& runs);

  Array<Chunk> chunks_;
  std::vector<std::int64_t> first_chunk_{0};  // of each piece, and the end
  std::vector<double> costs_;                 // of one chunk, by piece
  std::vector<double> cost_before_{0};
};

}  // namespace partita::detail
