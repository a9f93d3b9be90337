// The kernels behind ReductionTasks, whose tasks leave partial results for a last one to join.
#pragma once

#include "partita/launch/reduce_parts.hpp"

namespace partita::detail {

template <class T, class MemorySpace>
KOKKOS_FUNCTION void atomic_join(const Kokkos::Min<T, MemorySpace>& /*operation*/, T* to, T value) {
  Kokkos::atomic_fetch_min(to, value);
}

template <class T, class MemorySpace>
KOKKOS_FUNCTION void atomic_join(const Kokkos::Max<T, MemorySpace>& /*operation*/, T* to, T value) {
  Kokkos::atomic_fetch_max(to, value);
}

template <class T, class MemorySpace>
KOKKOS_FUNCTION void atomic_join(const Kokkos::Sum<T, MemorySpace>& /*operation*/, T* to, T value) {
  Kokkos::atomic_add(to, value);
}

template <class Reducer>
using AtomicJoinCall =
    decltype(atomic_join(std::declval<Reducer>(), &std::declval<Reducer>().reference(),
                         std::declval<Reducer>().reference()));

// For a host's own threads. Kokkos' atomics are plain operations in a build that has only Serial.
template <class Reducer, class T>
void join_among_threads(const Reducer& operation, T* to, T value) {
  T seen{};
  T joined{};
  __atomic_load(to, &seen, __ATOMIC_RELAXED);
  do {
    joined = seen;
    operation.join(joined, value);
  } while (
      !__atomic_compare_exchange(to, &seen, &joined, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

// A graph's reductions would share their instance's buffers, so its nodes are teams instead.
template <class Kernel, class Reducer>
struct ReduceBoxInTeams : OneBox<Kernel> {
  using Value = typename Reducer::value_type;
  static constexpr int team_cells = 4096;

  Reducer operation;
  Value* partial;

  PartTeams policy(const Space& space) const {
    return {space, static_cast<int>(ceil_div(this->box.cells(), team_cells)), part_team};
  }

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const int first = team.league_rank() * team_cells;
    Value value;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, lesser(int{team_cells}, this->box.cells() - first)),
        [&](int n, Value& own) { this->own().flat(first + n, own); },
        ReduceInto<Reducer>(operation, &value));
    if (team.team_rank() == 0) atomic_join(operation, partial, value);
  }
};

template <class Reducer>
struct JoinAndClear {
  using Value = typename Reducer::value_type;

  Reducer reducer;
  Array<Value> partials;

  auto policy(const Space& space) const {
    if constexpr (on_gpu)
      return PartTeams(space, 1, part_team);
    else
      return IntRange(space, 0, 1);
  }

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const int count = partials.extent_int(0);
    const Value value = join_in_team(team, reducer, partials.data(), 0, count);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                         [&](int n) { reducer.init(partials(n)); });
    if (team.team_rank() == 0) reducer.reference() = value;
  }

  void operator()(int /*host_thread*/) const {
    reducer.init(reducer.reference());
    for (int n = 0; n < partials.extent_int(0); ++n) {
      reducer.join(reducer.reference(), partials(n));
      reducer.init(partials(n));
    }
  }
};

}  // namespace partita::detail
