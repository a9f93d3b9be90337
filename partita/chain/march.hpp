// The kernel of a fused chain: one tile's march, for a GPU's team or for a host's thread. A GPU's
// thread takes a column through the slab, and kernels that do not depend on each other run on
// different warps between the same two barriers. A host's tile has long rows, and rings that fit in
// its second-level cache.
#pragma once

#include "partita/chain/link_loops.hpp"

namespace partita::detail {

// One turn of a tile's march.
struct Turn {
  const TileEntry& tile;
  int march_axis;
  int first;  // the last link's planes, counted from the tile's own first
  int end;

  KOKKOS_FORCEINLINE_FUNCTION Block indices(const Reach& reach) const {
    Block block{};
    PARTITA_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool marches = axis > 0 && axis == march_axis;
      const bool is_flat = axis > march_axis;
      const int below =
          marches ? lesser(-first - reach.above[axis], reach.below[axis]) : reach.below[axis];
      block.lo[axis] = tile.lo[axis] - (is_flat ? 0 : below);
      block.end[axis] =
          tile.lo[axis] + (is_flat ? 1 : (marches ? end : tile.extent[axis]) + reach.above[axis]);
    }
    return block;
  }
};

// Copies one value. If it has 4 or 8 bytes, both addresses must be aligned to that size.
KOKKOS_FORCEINLINE_FUNCTION void copy_value(std::byte* to, const std::byte* from, int bytes) {
  if (bytes == 8) {
    memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), 8);
  } else if (bytes == 4) {
    memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
  } else {
    PARTITA_KEEP_LOOP
    for (int n = 0; n < bytes; ++n) to[n] = from[n];
  }
}

template <class Chain>
struct March {
  Chain chain;
  LinkSchedule schedule[Chain::size]{};
  RecordedFaces recorded[Chain::size]{};
  const TileEntry* tiles = nullptr;
  const Columns* columns = nullptr;
  int march_axis = 2;
  int slab = 1;
  int lead = 0;

  // The temporaries of the links before a split.
  const StoredTemporary* loaded = nullptr;
  int loaded_count = 0;
  const std::byte* memory = nullptr;

  // `value` is the last kernel's, if it reduces.
  template <class Loop, class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Loop& loop, int number, std::byte* rings,
                                       Value&... value) const {
    // As a constant, the axis saves much of the arithmetic of each address.
    if (march_axis == 1)
      run_along<1>(loop, number, rings, value...);
    else
      run_along<2>(loop, number, rings, value...);
  }

  template <int Axis, class Loop, class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void run_along(const Loop& loop, int number, std::byte* rings,
                                             Value&... value) const {
    constexpr bool only_computes = Loop::keeping == Keeping::probed_rings;
    TileEntry entry = in_global_memory(tiles)[number];
    if constexpr (only_computes) entry.extent[0] = entry.extent[1] = entry.extent[2] = 1;
    const Tile tile{Loop::keeping, entry.box, Axis, {entry.lo[0], entry.lo[1], entry.lo[2]}, rings};
    const int planes = entry.extent[Axis];
    const Columns* const own_columns = in_global_memory(columns) + entry.first_columns;
    PARTITA_KEEP_LOOP
    for (int first = -lead; first < planes; first += slab) {
      const Turn turn{entry, Axis, first, lesser(first + slab, planes)};
      chain.links.for_each([&](auto link, const auto& one) PARTITA_INLINE_LAMBDA {
        using Link = std::decay_t<decltype(one)>;
        const LinkSchedule& own = schedule[link.value];
        const Columns dealt = own_columns[link.value];
        if (own.follows_barrier) loop.team.barrier();
        if (link.value == 0) load_stored(loop, tile, turn);
        if constexpr (is_compute<Link>) {
          if (own.action == LinkSchedule::Action::run)
            loop.template run<Axis, true>(one.kernel, tile, own.reach, turn.indices(own.reach),
                                          dealt);
        } else if constexpr (is_last_kernel<Link> && !only_computes) {
          loop.template run<Axis, is_independent<Link>>(one, tile, Reach{}, turn.indices({}), dealt,
                                                        value...);
        }
      });
      chain.links.for_each([&](auto link, const auto& one) PARTITA_INLINE_LAMBDA {
        if constexpr (is_record<std::decay_t<decltype(one)>> && !only_computes)
          one.add_in_tile(recorded[link.value], loop.team, tile, number, turn.indices({}));
      });
    }
  }

  template <class Loop>
  KOKKOS_FORCEINLINE_FUNCTION void load_stored(const Loop& loop, const Tile& tile,
                                               const Turn& turn) const {
    PARTITA_KEEP_LOOP
    for (int n = 0; n < loaded_count; ++n) {
      const StoredTemporary& one = in_global_memory(loaded)[n];
      const StoredBox& box = one.boxes[tile.box_];
      const int apart =
          one.value_bytes * (Loop::keeping == Keeping::shared_rings ? 1 : host_ring_pitch);
      const std::byte* const values =
          memory + one.start + static_cast<std::int64_t>(box.first) * one.value_bytes;
      loop.for_each(tile, turn.indices(one.reach), columns[turn.tile.first_columns + one.link],
                    [&](int i, int j, int k) {
                      std::byte* const cell = one.ring.at(tile, i, j, k);
                      PARTITA_KEEP_LOOP
                      for (int c = 0; c < one.components; ++c)
                        copy_value(cell + c * apart,
                                   values + std::int64_t{box.offset(i, j, k, c)} * one.value_bytes,
                                   one.value_bytes);
                    });
    }
  }
};

struct NoReduction {};

template <class Reducer>
struct TileReduction {
  using Value = typename Reducer::value_type;

  Reducer operation;
  Value* partials;  // one for each tile
};

// What a team does for one tile. `Reduction` is NoReduction, or a TileReduction.
template <class Chain, class Reduction>
struct TileBody {
  March<Chain> march;
  Reduction reduction;
  int first_tile = 0;
  int scratch_bytes = 0;
  const int* order = nullptr;  // of the tiles, unless that is their own

  KOKKOS_FORCEINLINE_FUNCTION int tile_at(int place) const {
    return order != nullptr ? order[first_tile + place] : first_tile + place;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, int place,
                                              std::byte* scratch) const {
    const int number = tile_at(place);
    const TeamLoop<Team> loop{team};
    if constexpr (std::is_same_v<Reduction, NoReduction>) {
      march.run(loop, number, scratch);
    } else {
      typename Reduction::Value own;
      reduction.operation.init(own);
      march.run(loop, number, scratch, own);
      // The rings are done with, so their memory holds the threads' values.
      auto* const values = reinterpret_cast<typename Reduction::Value*>(scratch);
      team.barrier();
      values[team.rank()] = own;
      for (int apart = most_tile_threads / 2; apart > 0; apart /= 2) {
        team.barrier();
        if (team.rank() < apart && team.rank() + apart < team.size())
          reduction.operation.join(values[team.rank()], values[team.rank() + apart]);
      }
      if (team.rank() == 0) reduction.partials[number] = values[0];
    }
  }

  // run(partials...) runs the tile.
  template <class Run>
  void on_host(int number, const Run& run) const {
    if constexpr (std::is_same_v<Reduction, NoReduction>) {
      run();
    } else {
      LanePartials partials(reduction.operation);
      run(partials);
      reduction.operation.init(reduction.partials[number]);
      partials.join_into(reduction.partials[number]);
    }
  }

  void on_host(int number) const {
    on_host(number, [&](auto&... partials) {
      march.run(HostLoop(), number, host_tile_scratch(scratch_bytes), partials...);
    });
  }
};

}  // namespace partita::detail
