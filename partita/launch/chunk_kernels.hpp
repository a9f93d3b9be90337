// The chunk-level entry. A body is a functor for one piece of work, which is handed some of that
// piece's cells (see cells.hpp) in the form that its `Tiling` gives them. A lambda over cells goes
// through here too, as the body in cell_kernel.hpp.
//
// These are the functors that Kokkos launches. Each maps a policy's indices to items of work, which
// it takes from a source: one piece that travels with the launch, or a table of many.
#pragma once

#include "partita/launch/chunk_table.hpp"
#include "partita/launch/team.hpp"

namespace partita::detail {

template <class Body>
constexpr bool has_segments = std::is_same_v<typename Body::Tiling, SegmentTiling>;

template <class Body>
constexpr bool needs_team =
    has_segments<Body> || std::is_same_v<typename Body::Tiling, TeamIndexTiling>;

// On a host, a table's pieces may be told of one some chunks before its turn.
template <class Pieces, class = void>
constexpr bool prefetches_on_host = false;

template <class Pieces>
constexpr bool prefetches_on_host<Pieces, std::void_t<decltype(&Pieces::prefetch_on_host)>> =
    !on_gpu;

// A GPU reserves a private array for every thread that it could run.
template <class Body>
constexpr bool fits_a_lone_thread() {
  if constexpr (needs_team<Body>) return !on_gpu || Body::scratch_bytes(Body::lone_segment) <= 1024;
  return true;
}

// A body with the cells that it works on. Aligned, so that a GPU reads it in few loads.
template <class B>
struct alignas(16) Piece {
  using Body = B;

  Body body;
  typename Body::Tiling tiling;

  // `position` is an item, or a point of the tiling's grid.
  template <class... Position>
  KOKKOS_FORCEINLINE_FUNCTION void run(Position... position) const {
    if constexpr (needs_team<Body>) {
      alignas(scratch_alignment) std::uint8_t scratch[Body::scratch_bytes(Body::lone_segment) + 1];
      tiling.visit(position..., [&](const auto& part) { body(SingleThread(scratch), part); });
    } else {
      tiling.visit(position..., body);
    }
  }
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

// `pieces[n]` is a Piece: `Pieces` is a pointer to them, or makes each from a kernel.
template <class Pieces>
struct PieceTable {
  using Body = typename std::decay_t<decltype(std::declval<Pieces>()[0])>::Body;

  Pieces pieces;
  const Chunk* chunks;
  std::int64_t chunk_count;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint32_t chunk, const Visit& visit_chunk) const {
    const Chunk entry = chunks[chunk];
    // The data pushes the table out of the cache in every step, and a warp can do nothing until
    // it has its entry. A team's chunks are long, and it runs slower with the prefetch.
    if constexpr (!needs_team<Body>) {
      constexpr std::uint32_t ahead = 512;
      if (chunk + ahead < chunk_count) prefetch(chunks + chunk + ahead);
    }
    if constexpr (prefetches_on_host<Pieces>) {
      constexpr std::uint32_t ahead = 6;  // the faces of a box
      if (chunk + ahead < chunk_count) pieces.prefetch_on_host(chunks[chunk + ahead].piece);
    }
    // A GPU takes a copy, which no store can alias.
    const std::conditional_t<on_gpu, Piece<Body>, const Piece<Body>&> piece = pieces[entry.piece];
    visit_chunk(piece, entry.index);
  }
};

// A table for a fused launch on a host, where chunks are uneven. To Kokkos, each thread's share is
// a chunk.
template <class Pieces>
struct SharedTable {
  using Body = typename PieceTable<Pieces>::Body;

  PieceTable<Pieces> table;
  HostShares* shares;
  std::int64_t chunk_count;

  template <class Visit>
  void visit(int thread, const Visit& visit_chunk) const {
    shares->work(thread, [&](std::uint32_t chunk) { table.visit(chunk, visit_chunk); });
  }
};

// Calls launch(source) with the source for one fused launch of these chunks.
template <class Pieces, class Launch>
void with_fused_source(const Space& space, const ChunkRange& range, const Pieces& pieces,
                       const Launch& launch) {
  if constexpr (on_gpu) {
    launch(PieceTable<Pieces>{pieces, range.chunks, range.count});
  } else {
    const int threads = space.concurrency();
    HostShares shares(threads, range.cost_before, range.count);
    launch(SharedTable<Pieces>{{pieces, range.chunks, range.count}, &shares, threads});
  }
}

template <class Source>
KOKKOS_FORCEINLINE_FUNCTION void run_lane(const Source& source, std::uint32_t chunk, int lane) {
  source.visit(chunk, [lane](const Piece<typename Source::Body>& piece, std::uint64_t index) {
    piece.run(index * lanes + lane);
  });
}

template <class Source>
struct RangeKernel {
  Source source;

  std::size_t team_shmem_size(int threads) const {
    return small_block_penalty(threads, least_range_block<typename Source::Body::Tiling>);
  }

  PARTITA_NOINLINE_ON_HOST void operator()(std::uint64_t item) const {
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

  PARTITA_NOINLINE_ON_HOST void operator()(int i, int first_row, int first_layer) const {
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

  PARTITA_NOINLINE_ON_HOST void operator()(int lane, int first_chunk) const {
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
  PARTITA_NOINLINE_ON_HOST void operator()(const Member& team) const {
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
struct ScratchKernel {
  Source source;
  int scratch_bytes;

  template <class Member>
  PARTITA_NOINLINE_ON_HOST void operator()(const Member& member) const {
    const ScratchTeam<Member> team(member, scratch_bytes);
    for (std::int64_t chunk = member.league_rank(); chunk < source.chunk_count;
         chunk += member.league_size()) {
      source.visit(chunk, [&](const Piece<typename Source::Body>& piece, std::int64_t item) {
        piece.tiling.visit(item, [&](const auto& part) { piece.body(team, part); });
      });
      team.barrier();  // before the scratch is used again
    }
  }
};

}  // namespace partita::detail
