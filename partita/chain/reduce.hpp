// What a chain whose last kernel reduces needs beyond its launch.
#pragma once

#include "partita/chain/launch.hpp"
#include "partita/launch/reduce.hpp"
#include "partita/launch/reduce_parts.hpp"

namespace partita::detail {

// The same chain, with its last kernel adapted by kernel_for() to a reducer from with_fixed_ties().
template <class... Links, class Reducer>
auto chain_for(const Chain<Links...>& given, const Reducer& reducer) {
  using Value = typename Reducer::value_type;
  static_assert(
      takes_tile<std::decay_t<decltype(given.last())>, Value&>,
      "a chain's last kernel takes (partita::Tile b, int i, int j, int k, Value& value) in "
      "a reduction, where Value is the type of its result. It cannot take an int for b");
  require_reducible<std::decay_t<decltype(given.last())>, Value>();
  return given.with_last([&](const auto& last) { return kernel_for(last, reducer); });
}

template <class Kernel, class Reducer, class Value>
constexpr bool takes_tile<JoinEachCall<Kernel, Reducer>, Value> = takes_tile<Kernel, Value>;

// Joins the tiles' partial results in order. store(n) is set to the result of the tiles
// [first[n], first[n + 1]). If `first` is null, store(0) is set to that of all `count` tiles.
template <class Reducer, class Store>
struct JoinTiles {
  TileReduction<Reducer> tiles;
  const int* first;
  int count;
  Store store;

  KOKKOS_FUNCTION int bound(int n) const { return first != nullptr ? first[n] : n * count; }

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const int n = team.league_rank();
    const auto value = join_in_team(team, tiles.operation, tiles.partials, bound(n), bound(n + 1));
    if (team.team_rank() == 0) store(n) = finished(tiles.operation, value);
  }

  // A host's launch has ended, so it needs no second one.
  void launch(const std::string& label, const Space& space, int results) const {
    if constexpr (on_gpu) {
      if (results > 0) LaunchFor{label}(PartTeams(space, results, part_team), *this);
    } else {
      for (int n = 0; n < results; ++n) {
        typename Reducer::value_type value;
        tiles.operation.init(value);
        for (int tile = bound(n); tile < bound(n + 1); ++tile)
          tiles.operation.join(value, tiles.partials[tile]);
        store(n) = finished(tiles.operation, value);
      }
    }
  }
};

template <class Reducer>
struct InReducer {
  Reducer reducer;

  KOKKOS_FUNCTION auto& operator()(int /*result*/) const { return reducer.reference(); }
};

// Gives the reducer the result of all tiles. It waits if that is a variable.
template <class Reducer>
void join_all_tiles(const std::string& label, const Space& space,
                    const TileReduction<Reducer>& tiles, int count) {
  if constexpr (kernels_can_access<typename Reducer::result_view_type>)
    JoinTiles<Reducer, InReducer<Reducer>>{tiles, nullptr, count, {tiles.operation}}.launch(
        label, space, 1);
  else
    Kokkos::parallel_reduce(label, IntRange(space, 0, count),
                            JoinPartials<Reducer>{tiles.operation, tiles.partials},
                            tiles.operation);
}

}  // namespace partita::detail
