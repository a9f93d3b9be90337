// Reductions that keep a result for each part of a box (see plan_tables.hpp), and then join those
// in order. They are parallel_fors, so they use none of the instance's buffers for reductions.
#pragma once

#include "partita/backend/reducer.hpp"
#include "partita/launch/loop.hpp"

namespace partita::detail {

constexpr int part_team = on_gpu ? 256 : 1;
// A small part takes only a few lanes, so that a warp waits for the tables of several at once.
constexpr int part_lanes = on_gpu ? 8 : 1;
constexpr int part_vectors = part_team / part_lanes;
using PartTeams = Kokkos::TeamPolicy<Space, Bounds<256, 256>, LightWeight>;

// store(part's number, part, value) keeps a part's result.
template <class Kernel, class Reducer, class Store>
struct ReduceParts {
  using Value = typename Reducer::value_type;

  Kernel kernel;
  Reducer operation;
  Store store;
  const BoxPart* parts;
  const PartDivisors* divisors;
  int large;  // how many of the last parts get a whole team; each of the others gets one vector
  int count;

  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int n = team.league_rank();
    const int small = count - large;
    if (n < large)
      reduce<part_team>(small + n, Kokkos::TeamVectorRange(team, int{part_team}),
                        team.team_rank() == 0);
    else if (const int own = (n - large) * part_vectors + team.team_rank(); own < small)
      reduce<part_lanes>(own, Kokkos::ThreadVectorRange(team, int{part_lanes}), true);
  }

  template <unsigned Lanes, class Range>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(int number, const Range& lanes, bool stores) const {
    const BoxPart part = parts[number];
    const PartDivisors by = divisors[number];
    const BoxAndKernel<Kernel> box{kernel, part.b, part.cells};
    const auto add_cells = [&](int lane, Value& partial) {
      const auto count = static_cast<int>((part.cells.cells() - lane + Lanes - 1) / Lanes);
      PARTITA_UNROLL_FOUR
      for (int n = 0; n < count; ++n) {
        std::uint32_t cell = n * Lanes + lane;
        const int i = by.length.split(cell), j = by.rows.split(cell);
        box.cell(i, j, static_cast<int>(cell), partial);
      }
    };
    Value value;
    Kokkos::parallel_reduce(lanes, add_cells, ReduceInto<Reducer>(operation, &value));
    if (stores && vector_lane() == 0) store(number, part, value);
  }

  PARTITA_INLINE_KERNEL void on_host(int number) const {
    const BoxPart& part = parts[number];
    const Block cells = part.cells.block();
    LanePartials<Reducer> partials(operation);
    CellBody<Kernel>{kernel, part.b}.accumulate(cells, partials);
    Value value;
    operation.init(value);
    partials.join_into(value);
    store(number, part, value);
  }
};

template <class Kernel, class Reducer, class Store, class Emit>
void emit_part_reductions(const Space& space, const PlanTables& plan, const Kernel& kernel,
                          const Reducer& operation, const Store& store, const Emit& emit) {
  const int count = plan.parts.extent_int(0), large = plan.large_parts;
  const ReduceParts<Kernel, Reducer, Store> each{
      kernel, operation, store, plan.parts.data(), plan.part_divisors.data(), large, count};
  if (count == 0) return;
  if constexpr (on_gpu) {
    const auto league = static_cast<int>(large + ceil_div(count - large, part_vectors));
    emit(PartTeams(space, league, part_vectors, part_lanes), each);
  } else {
    HostShares shares(space.concurrency(), plan.cost_before_part.data(), count);
    emit(IntRange(space, 0, space.concurrency()).set_chunk_size(1), [each, &shares](int thread) {
      shares.work(thread, [&](int part) { each.on_host(part); });
    });
  }
}

// A team joins partials [first, end) and gives thread 0 the result.
template <class Member, class Reducer, class Value>
KOKKOS_FUNCTION Value join_in_team(const Member& team, const Reducer& operation,
                                   const Value* partials, int first, int end) {
  Value value;
  Kokkos::parallel_reduce(
      Kokkos::TeamThreadRange(team, first, end),
      [&](int n, Value& partial) { operation.join(partial, partials[n]); },
      ReduceInto<Reducer>(operation, &value));
  return value;
}

template <class Reducer, class Results>
struct ResultsByBox {
  using Value = typename Reducer::value_type;

  Reducer operation;
  Results results;
  Value* partials;
  const SplitBox* split_boxes;

  // As the `store` of ReduceParts.
  KOKKOS_FUNCTION void operator()(int /*number*/, const BoxPart& part, const Value& value) const {
    if (part.slot < 0)
      results(part.b) = finished(operation, value);
    else
      partials[part.slot] = value;
  }

  // As the kernel that follows, with a team for each split box.
  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const SplitBox box = split_boxes[team.league_rank()];
    const Value value = join_in_team(team, operation, partials, box.first_slot, box.end_slot);
    if (team.team_rank() == 0) results(box.b) = finished(operation, value);
  }
};

// Likewise for one result of all boxes, with one team.
template <class Reducer>
struct ResultOfParts {
  using Value = typename Reducer::value_type;

  Reducer reducer;
  Array<Value> partials;

  KOKKOS_FUNCTION void operator()(int number, const BoxPart& /*part*/, const Value& value) const {
    partials(number) = value;
  }

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const Value value = join_in_team(team, reducer, partials.data(), 0, partials.extent_int(0));
    if (team.team_rank() == 0) reducer.reference() = finished(reducer, value);
  }
};

}  // namespace partita::detail
