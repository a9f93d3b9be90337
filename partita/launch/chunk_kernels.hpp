// The chunk-level entry. A body is a functor for one piece of work, which is handed some of that
// piece's cells (see cells.hpp) in the form that its `Tiling` gives them. A lambda over cells goes
// through here too, as the body in cell_kernel.hpp.
//
// A launch maps its indices to items of work, which it takes from a source, such as a table.
#pragma once

#include <numeric>

#include "partita/launch/chunk_table.hpp"

namespace partita::detail {

// On a host, a table's pieces may be told of one some chunks before its turn.
template <class Pieces, class = void>
constexpr bool prefetches_on_host = false;

template <class Pieces>
constexpr bool prefetches_on_host<Pieces, std::void_t<decltype(&Pieces::prefetch_on_host)>> =
    !on_gpu;

template <class Tiling, class = void>
constexpr bool has_long_chunks = false;

template <class Tiling>
constexpr bool has_long_chunks<Tiling, std::enable_if_t<Tiling::has_long_chunks>> = true;

// A body with the cells that it works on. Aligned, so that a GPU reads it in few loads.
template <class B>
struct alignas(16) Piece {
  using Body = B;

  Body body;
  typename Body::Tiling tiling;

  // `position` is an item, or a point of the tiling's grid.
  template <class... Position>
  KOKKOS_FORCEINLINE_FUNCTION void run(Position... position) const {
    tiling.visit(position..., body);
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
    // it has its entry.
    if constexpr (!has_long_chunks<typename Body::Tiling>) {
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

// The `emit` that launches.
struct LaunchFor {
  const std::string& label;

  template <class KokkosPolicy, class Functor>
  void operator()(const KokkosPolicy& policy, const Functor& functor) const {
    Kokkos::parallel_for(label, policy, functor);
    keep_launch_error();
  }
};

template <class Tiling>
constexpr unsigned most_range_block = std::gcd(256U, Tiling::resident_threads);

// Hands a policy and a kernel to `emit`, which launches them or makes them a graph node.
template <class Source, class Emit>
void emit_range(const Space& space, const Source& source, const Emit& emit) {
  using Tiling = typename Source::Body::Tiling;
  Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                      Bounds<most_range_block<Tiling>, Tiling::resident_threads>, LightWeight>
      items(space, 0, source.chunk_count * lanes);
  emit(items.set_chunk_size(1), RangeKernel<Source>{source});
}

}  // namespace partita::detail
