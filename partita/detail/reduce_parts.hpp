// Reductions that keep a result for each part of a box (see plan_tables.hpp), and then join those
// in order. They are parallel_fors, so they use none of the instance's buffers for reductions.
#pragma once

#include "partita/backend/reducer.hpp"
#include "partita/detail/launch.hpp"

namespace partita::detail {

constexpr int part_team = on_gpu ? 256 : 1;
using PartTeams = Kokkos::TeamPolicy<Space, Bounds<256, 256>, LightWeight>;

// store(part's number, part, value) keeps a part's result.
template <class Kernel, class Reducer, class Store>
struct ReduceParts {
  using Value = typename Reducer::value_type;

  Kernel kernel;
  Reducer operation;
  Store store;
  const BoxPart* parts;

  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const BoxPart part = parts[team.league_rank()];
    const BoxAndKernel<Kernel> box{kernel, part.b, part.cells};
    Value value;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, part.cells.cells()),
        [&](int n, Value& partial) { box.flat(n, partial); },
        ReduceInto<Reducer>(operation, &value));
    if (team.team_rank() == 0) store(team.league_rank(), part, value);
  }

  PARTITA_INLINE_KERNEL void on_host(int number) const {
    const BoxPart part = parts[number];
    Block cells{};
    for (int axis = 0; axis < 3; ++axis) {
      cells.lo[axis] = part.cells.lo[axis];
      cells.end[axis] = part.cells.lo[axis] + part.cells.extent[axis];
    }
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
  const ReduceParts<Kernel, Reducer, Store> each{kernel, operation, store, plan.parts.data()};
  const int count = plan.parts.extent_int(0);
  if (count == 0) return;
  if constexpr (on_gpu) {
    emit(PartTeams(space, count, part_team), each);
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
