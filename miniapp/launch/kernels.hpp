// The functors that Kokkos launches. Each maps a policy's indices to items of work, which it takes
// from a source: one piece that travels with the launch, or a table of many pieces.
//
// A table is how a fused launch deals work by size. It lists chunks of `lanes` items, each naming
// its piece, so a warp finds its work in two loads, with no search and no padding to the largest
// box.
#pragma once

#include "miniapp/launch/crew.hpp"
#include "miniapp/launch/cuts.hpp"
#include "miniapp/launch/host_shares.hpp"

namespace partita {

template <class Body>
constexpr bool has_segments = std::is_same_v<typename Body::Cut, SegmentCut>;

template <class Body>
constexpr bool needs_crew = has_segments<Body> || std::is_same_v<typename Body::Cut, TileCut>;

// A GPU reserves a private array for every thread that it could run.
template <class Body>
constexpr bool fits_a_lone_thread() {
  if constexpr (needs_crew<Body>) return !on_gpu || Body::scratch_bytes(Body::lone_segment) <= 1024;
  return true;
}

// A body with the extents it works on. Aligned, so that a GPU reads it in few loads.
template <class Body>
struct alignas(16) Piece {
  Body body;
  typename Body::Cut cut;

  // `position` is an item, or a point of the cut's grid.
  template <class... Position>
  KOKKOS_FORCEINLINE_FUNCTION void run(Position... position) const {
    if constexpr (needs_crew<Body>) {
      alignas(scratch_alignment) std::uint8_t scratch[Body::scratch_bytes(Body::lone_segment) + 1];
      cut.visit(position..., [&](const auto& part) { body(LoneCrew(scratch), part); });
    } else {
      cut.visit(position..., body);
    }
  }
};

struct alignas(8) Chunk {
  std::uint32_t piece;
  std::uint32_t index;  // among the piece's chunks
};

template <class B>
struct OnePiece {
  using Body = B;

  Piece<Body> piece;
  std::int64_t chunk_count;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint32_t chunk, const Visit& visit_chunk) const {
    visit_chunk(piece, chunk);
  }
};

template <class B>
struct PieceTable {
  using Body = B;

  const Piece<Body>* pieces;
  const Chunk* chunks;
  std::int64_t chunk_count;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint32_t chunk, const Visit& visit_chunk) const {
    const Chunk entry = chunks[chunk];
    // The data pushes the table out of the cache in every step, and a warp can do nothing until
    // it has its entry. A crew's chunks are long, and it runs slower with the prefetch.
    if constexpr (!needs_crew<Body>) {
      constexpr std::uint32_t ahead = 512;
      if (chunk + ahead < chunk_count) prefetch(chunks + chunk + ahead);
    }
    const Piece<Body> piece = pieces[entry.piece];  // a copy, which no store can alias
    visit_chunk(piece, entry.index);
  }
};

// A table for a fused launch on a host, where chunks are uneven. To Kokkos, each share is a chunk.
template <class B>
struct SharedTable {
  using Body = B;

  PieceTable<Body> table;
  HostShares* shares;
  std::int64_t chunk_count;

  template <class Visit>
  void visit(std::uint32_t share, const Visit& visit_chunk) const {
    shares->work(share, [&](std::uint32_t chunk) { table.visit(chunk, visit_chunk); });
  }
};

template <class Source>
KOKKOS_FORCEINLINE_FUNCTION void run_lane(const Source& source, std::uint32_t chunk, int lane) {
  source.visit(chunk, [lane](const Piece<typename Source::Body>& piece, std::uint64_t index) {
    piece.run(index * lanes + lane);
  });
}

template <class Source>
struct RangeKernel {
  Source source;

  std::size_t team_shmem_size(int threads) const { return small_block_penalty(threads); }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint64_t item) const {
    run_lane(source, item / lanes, item % lanes);
  }
};

// MDRange over one piece's own axes. It loops where the grid is larger than a launch may be.
template <class Body>
struct GridKernel {
  Piece<Body> piece;
  int rows;
  int layers;
  int launched_rows;
  int launched_layers;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int first_row, int first_layer) const {
    PARTITA_KEEP_LOOP
    for (int k = first_layer; k < layers; k += launched_layers) {
      PARTITA_KEEP_LOOP
      for (int j = first_row; j < rows; j += launched_rows) piece.run(i, j, k);
    }
  }
};

// MDRange over a table: position in the chunk x chunk.
template <class Source>
struct ChunkGridKernel {
  Source source;
  int launched_chunks;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int lane, int first_chunk) const {
    PARTITA_KEEP_LOOP
    for (std::int64_t chunk = first_chunk; chunk < source.chunk_count; chunk += launched_chunks)
      run_lane(source, chunk, lane);
  }
};

// A thread for each item.
template <class Source>
struct TeamKernel {
  Source source;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& team) const {
    const std::uint64_t size = team.team_size() * vector_length();
    PARTITA_KEEP_LOOP
    for (std::uint64_t item =
             team.league_rank() * size + (team.team_rank() * vector_length() + vector_lane());
         item < static_cast<std::uint64_t>(source.chunk_count) * lanes;
         item += team.league_size() * size)
      run_lane(source, item / lanes, item % lanes);
  }
};

// A team for each item, which is then a chunk of its own.
template <class Source>
struct CrewKernel {
  Source source;
  int scratch_bytes;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& team) const {
    const TeamCrew<Member> crew(team, scratch_bytes);
    for (std::int64_t chunk = team.league_rank(); chunk < source.chunk_count;
         chunk += team.league_size()) {
      source.visit(chunk, [&](const Piece<typename Source::Body>& piece, std::int64_t item) {
        piece.cut.visit(item, [&](const auto& part) { piece.body(crew, part); });
      });
      crew.barrier();  // before the scratch is used again
    }
  }
};

}  // namespace partita
