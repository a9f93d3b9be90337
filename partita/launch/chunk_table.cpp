#include "partita/launch/chunk_table.hpp"

namespace partita::detail {
namespace {

std::vector<SpatialOrder::Run> piece_by_piece(const std::vector<PieceSize>& pieces) {
  std::vector<SpatialOrder::Run> runs;
  runs.reserve(pieces.size());
  for (const PieceSize& piece : pieces)
    runs.push_back(
        {static_cast<std::uint32_t>(runs.size()), 0, static_cast<std::uint32_t>(piece.chunks)});
  return runs;
}

}  // namespace

ChunkTable::ChunkTable(const Space& space, const std::vector<PieceSize>& pieces) {
  first_chunk_.reserve(pieces.size() + 1);
  costs_.reserve(pieces.size());
  for (const PieceSize& piece : pieces) {
    first_chunk_.push_back(first_chunk_.back() + piece.chunks);
    costs_.push_back(chunk_overhead + static_cast<double>(piece.cells) /
                                          std::max(static_cast<double>(piece.chunks), 1.0));
  }
  list(space, piece_by_piece(pieces));
}

ChunkTable ChunkTable::reordered(const Space& space,
                                 const std::vector<SpatialOrder::Run>& runs) const {
  ChunkTable table = *this;
  table.list(space, runs);
  return table;
}

void ChunkTable::list(const Space& space, const std::vector<SpatialOrder::Run>& runs) {
  std::vector<Chunk> chunks(first_chunk_.back());
  auto next = chunks.begin();
  for (const SpatialOrder::Run& run : runs)
    for (auto index = run.first; index < run.end; ++index) *next++ = {run.piece, index};
  chunks_ = copy_to(space, "chunks", chunks);
  cost_before_.assign(1, 0);
  if (on_gpu) return;
  cost_before_.reserve(chunks.size() + 1);
  for (const Chunk& chunk : chunks)
    cost_before_.push_back(cost_before_.back() + costs_[chunk.piece]);
}

}  // namespace partita::detail
