// The functors that run a body under MDRangePolicy and TeamPolicy. The library has the one for
// RangePolicy. Each takes its work from a source: one piece that travels with the launch, or a
// table.
#pragma once

#include "miniapp/tuned/tilings.hpp"

namespace partita {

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
        piece.tiling.visit_in(team, item, piece.body);
      });
      team.barrier();  // before the scratch is used again
    }
  }
};

}  // namespace partita
