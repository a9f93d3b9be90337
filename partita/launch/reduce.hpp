// A parallel_reduce under each strategy. Work is dealt in the same way in every call, and Kokkos
// joins in a fixed order, so a sum does not change from run to run.
#pragma once

#include "partita/backend/least_loc.hpp"
#include "partita/backend/reducer.hpp"
#include "partita/launch/loop.hpp"

namespace partita::detail {

// A scalar or a View of rank 0 stands for its sum, as in Kokkos.
template <class Result>
auto reducer_for(Result&& result) {
  using Plain = std::decay_t<Result>;
  if constexpr (Kokkos::is_reducer<Plain>::value) {
    return with_fixed_ties(result);
  } else if constexpr (Kokkos::is_view<Plain>::value) {
    static_assert(Plain::rank == 0,
                  "partita::parallel_reduce gives one value; for one for each box, call "
                  "partita::parallel_reduce_by_box");
    return Kokkos::Sum<typename Plain::value_type, typename Plain::memory_space>(result);
  } else {
    static_assert(std::is_same_v<Result, Plain&>,
                  "partita::parallel_reduce needs a reducer, a View or a variable for its result");
    return Kokkos::Sum<Plain, Kokkos::HostSpace>(result);
  }
}

template <class Kernel, class Value>
constexpr bool has_own_reduction<EachComponent<Kernel>, Value> = has_own_reduction<Kernel, Value>;
template <class Kernel, class Value>
constexpr bool has_own_reduction<Independent<Kernel>, Value> = has_own_reduction<Kernel, Value>;
template <class Kernel, class Value>
constexpr bool has_own_reduction<Swapped<Kernel>, Value> = has_own_reduction<Kernel, Value>;

template <class Kernel, class Value>
void require_reducible() {
  static_assert(!has_own_reduction<Kernel, Value>,
                "Partita does not call a functor's init, join or final; move them into a reducer");
  static_assert(
      sizeof(Value) <= most_value_bytes,
      "Partita reduces values of up to 256 bytes; split this one into several reductions");
}

template <class Kernel, class Reducer>
void require_reduction_kernel() {
  using Value = typename Reducer::value_type;
  require_reducible<Kernel, Value>();
  static_assert(std::is_invocable_v<const Kernel&, int, int, int, int, Value&>,
                "a Partita reduction takes (int b, int i, int j, int k, Value& value), where Value "
                "is the type of its result");
}

// Kokkos cannot deduce the value from a functor's template.
template <class Functor, class Value>
struct WithValueType : Functor {
  using value_type = Value;
};

template <class KokkosPolicy, class Functor, class Reducer>
void launch_reduce(const std::string& label, const KokkosPolicy& policy, const Functor& functor,
                   const Reducer& reducer) {
  Kokkos::parallel_reduce(label, policy,
                          WithValueType<Functor, typename Reducer::value_type>{functor}, reducer);
  keep_launch_error();
}

// The warps take the chunks in turn. A RangePolicy would not do: Kokkos 3.4 reduces one with
// too few blocks to fill a GPU.
template <class Kernel>
struct ReduceChunksOnGpu {
  PieceTable<CellPieces<Kernel>> table;

  template <class Member, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& team, Value& value) const {
    const unsigned thread = team.league_rank() * team.team_size() + team.team_rank();
    const unsigned warps = team.league_size() * team.team_size() / lanes;
    unsigned chunk = thread / lanes;
    if (chunk >= table.chunk_count) return;
    Chunk next = table.chunks[chunk];  // loaded a turn early, so that the warp need not wait for it
    PARTITA_KEEP_LOOP
    for (; chunk < table.chunk_count; chunk += warps) {
      const Chunk entry = next;
      if (chunk + warps < table.chunk_count) next = table.chunks[chunk + warps];
      const Piece<CellBody<Kernel>> piece = table.pieces[entry.piece];
      piece.tiling.visit(entry.index * lanes + thread % lanes,
                         [&](const auto& cells) { piece.body.accumulate(cells, value); });
    }
  }
};

// Each thread takes a share of equal cost. It helps no other, which would change the order.
template <class Kernel, class Reducer>
struct ReduceChunksOnHost {
  PieceTable<CellPieces<Kernel>> table;
  Reducer operation;
  const double* cost_before;
  int shares;

  PARTITA_INLINE_KERNEL void operator()(int share, typename Reducer::value_type& value) const {
    const auto boundary = [&](int n) {
      return first_chunk_of_share(cost_before, table.chunk_count, n, shares);
    };
    LanePartials<Reducer> partials(operation);
    for (std::int64_t chunk = boundary(share), end = boundary(share + 1); chunk < end; ++chunk) {
      table.visit(chunk, [&](const Piece<CellBody<Kernel>>& piece, int item) {
        piece.tiling.visit(item,
                           [&](const auto& cells) { piece.body.accumulate(cells, partials); });
      });
    }
    partials.join_into(value);
  }
};

template <class Kernel, class Reducer>
void reduce_chunks(const std::string& label, const PlanTables& plan, const ChunkRange& chunks,
                   const Kernel& kernel, const Reducer& reducer) {
  const PieceTable<CellPieces<Kernel>> table{
      {kernel, plan.tilings.data(), plan.numbers()}, chunks.chunks, chunks.count};
  const int threads = plan.space.concurrency();
  if constexpr (on_gpu) {
    // One wave of few, large teams: Kokkos joins their results with a single warp. Two of them fit
    // on a multiprocessor at 40 registers for each thread, and one at up to 64.
    constexpr int team = 768;
    const auto league = static_cast<int>(
        std::clamp<std::int64_t>(ceil_div(chunks.count * lanes, team), 1, threads / 1024));
    launch_reduce(
        label, Kokkos::TeamPolicy<Space, Bounds<1024, 1024>, LightWeight>(plan.space, league, team),
        ReduceChunksOnGpu<Kernel>{table}, reducer);
  } else {
    Kokkos::parallel_reduce(
        label, IntRange(plan.space, 0, threads).set_chunk_size(1),
        ReduceChunksOnHost<Kernel, Reducer>{table, reducer, chunks.cost_before, threads}, reducer);
  }
}

template <class Reducer>
struct JoinPartials {
  using Value = typename Reducer::value_type;

  Reducer operation;
  const Value* partials;

  KOKKOS_FUNCTION void operator()(int n, Value& value) const { operation.join(value, partials[n]); }
};

// Of several launches, each leaves a partial result on the device, so that none is waited for.
template <class Kernel, class Reducer>
void reduce_pattern(const std::string& label, const PlanTables& plan, int first_box, int end_box,
                    const Kernel& kernel, const Reducer& reducer) {
  using Value = typename Reducer::value_type;
  auto* const partials = reinterpret_cast<Value*>(plan.partials.data());
  const auto spare = static_cast<int>(plan.partials.size() / sizeof(Value)) - 1;
  const auto join = [&](int first, int end, const auto& into) {
    Kokkos::parallel_reduce(label, IntRange(plan.space, first, end),
                            JoinPartials<Reducer>{reducer, partials}, into);
  };
  const auto into = [&](int slot) { return reduce_into(reducer, partials + slot); };
  int used = 0;
  const auto only_launch = [&](const auto& policy, const auto& functor) {
    launch_reduce(label, policy, functor, reducer);
  };
  emit_pattern(plan.space, plan, first_box, end_box, kernel, only_launch,
               [&](const auto& policy, const auto& functor) {
                 if (used == spare) {  // a reduction may not write what it reads
                   join(0, used, into(spare));
                   join(spare, spare + 1, into(0));
                   used = 1;
                 }
                 launch_reduce(label, policy, functor, into(used++));
               });
  if (used > 0) join(0, used, reducer);
}

// Of entries [first, end).
template <class Kernel, class Reducer>
void reduce(const std::string& label, const PlanTables& plan, int first, int end,
            const Kernel& kernel, const Reducer& reducer) {
  if (plan.uses_chunks())
    reduce_chunks(label, plan, plan.chunks.of_pieces(first, end), kernel, reducer);
  else if (plan.cells == 0)  // an empty table's launch gives the identity
    reduce_chunks(label, plan, plan.chunks.all(), kernel, reducer);
  else if constexpr (compiles_patterns)
    reduce_pattern(label, plan, first, end, kernel, reducer);
  else
    refuse_pattern(plan);
}

template <class Kernel, class Reducer>
void reduce(const std::string& label, const PlanTables& plan, const Kernel& kernel,
            const Reducer& reducer) {
  reduce(label, plan, 0, plan.box_count(), kernel, reducer);
}

}  // namespace partita::detail
