// Launches a chain: the links before any split one by one, and the rest as one launch of tiles.
#pragma once

#include "partita/chain/in_place.hpp"
#include "partita/chain/march.hpp"
#include "partita/halo/launch.hpp"
#include "partita/halo/state.hpp"
#include "partita/launch/loop.hpp"

namespace partita::detail {

// Makes a link into an ordinary kernel, whose temporaries are stored in main memory. on_stored()
// wraps it inside independent() and each_component(), so that a launch still sees those.
template <class Kernel>
struct OnStored {
  Kernel kernel;
  Reach reach;

  template <class... Rest, class = std::enable_if_t<
                               std::is_invocable_v<const Kernel&, Tile, int, int, int, Rest&...>>>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int b, int i, int j, int k, Rest&&... rest) const {
    kernel(Tile{Keeping::stored, b, 0, {}, nullptr}.for_call(reach, i, j, k), i, j, k, rest...);
  }
};

template <class Kernel>
constexpr bool takes_loop_indices<OnStored<Kernel>> = true;

template <class Kernel>
auto on_stored(const Kernel& kernel, const Reach& reach) {
  return inside_marks(kernel, [&](const auto& plain) {
    return OnStored<std::decay_t<decltype(plain)>>{plain, reach};
  });
}

// One call's chain, with its temporaries in their places.
template <class Chain, class Reduction = NoReduction>
class ChainLaunch {
 public:
  using Body = TileBody<Chain, Reduction>;

  // `limits` are those of the launch that will run the tiles. Throws as Chain::outline does.
  ChainLaunch(const std::string& label, const Plan& plan, const Chain& given,
              const Reduction& reduction, ChainMemory& memory, const Space& space,
              const TileLimits& limits)
      : ChainLaunch(plan, given, reduction, memory, space, limits, outline_of(label, plan, given)) {
  }

  const ChainTables& tables() const { return tables_; }
  bool is_tiled() const { return tables_.tiled.has_value(); }
  bool writes_gathered() const { return writes_gathered_; }
  const Body& body() const { return body_; }
  const Array<std::byte>& memory() const { return memory_; }

  // Calls launch(plan, kernel) for each link but the last that is a launch of its own.
  template <class Launch>
  void for_each_stored_compute(const Launch& launch) const {
    launch_stored(launch, std::make_index_sequence<Chain::size - 1>());
  }

  // Likewise for the last kernel too, over `plan`, unless it is tiled.
  template <class Launch>
  void for_each_stored_link(const Plan& plan, const Launch& launch) const {
    for_each_stored_compute(launch);
    if (!is_tiled()) launch(plan, last_kernel());
  }

  // For a launch of its own, if the chain is not tiled.
  auto last_kernel() const { return on_stored(body_.march.chain.last(), Reach{}); }

  // Whether a gather needs all its ghost cells filled, and not just those that it cannot read in
  // place.
  bool fills_all(int link) const {
    return link < tables_.stored_links || (whole_fills_ >> link & 1U) != 0;
  }

  // Makes the gathers' exchanges. The last is left for run_tiles() to end, if tiles can run first.
  void begin_gathers(const Space& space) const {
    int left = count_gathers();
    body_.march.chain.for_each_gather([&](int link, const auto& gather) {
      gather.halo->require_ended();
      gather.exchange().begin(space, halo_fill_label, gather.local_stage(fills_all(link)));
      if (--left > 0 || !overlaps_messages()) gather.exchange().end(space);
    });
  }

  void run_tiles(const std::string& label, const Space& space) const {
    fill_cut_boxes(space, 0, tables_.tile_count());
    if (!overlaps_messages())
      return run_in_order(label, space, nullptr, 0, tables_.tile_count(), true);
    const TileOrder& order = *tables_.order;
    run_in_order(label, space, &order, 0, order.early, true);
    int left = count_gathers();
    body_.march.chain.for_each_gather([&](int /*link*/, const auto& gather) {
      if (--left == 0) gather.exchange().end(space);
    });
    run_in_order(label, space, &order, order.early, tables_.tile_count(), order.early == 0);
  }

  // Launches only the tiles of boxes [first, end).
  void run_tiles(const std::string& label, const Space& space, int first, int end) const {
    const std::vector<int>& first_tile = tables_.tiled->first_tile;
    fill_cut_boxes(space, first_tile[first], first_tile[end]);
    run_in_order(label, space, nullptr, first_tile[first], first_tile[end], false);
  }

  // Tiles [first, end) of box b, on a host's calling thread.
  void run_on_this_thread(int b, int first, int end) const {
    const std::vector<int>& first_tile = tables_.tiled->first_tile;
    const bool are_all = first == first_tile[b] && end == first_tile[b + 1];
    for (int tile = first; are_all && tile < end; ++tile) fill_if_cut(tile);
    for (int tile = first; tile < end; ++tile) run_on_host(tile, are_all);
  }

  // The tiles of box b as a launch of Kokkos' own, which needs the limits of a node.
  template <class Emit>
  void emit_tiles(const Space& space, int b, const Emit& emit) const {
    const TileTables& tiled = *tables_.tiled;
    Body own = body_;
    own.first_tile = tiled.first_tile[b];
    const int count = tiled.first_tile[b + 1] - own.first_tile;
    if (count == 0) return;
    if constexpr (on_gpu)
      emit(tile_teams(space, count, tiled.shape.threads, own.scratch_bytes), TileOfTeam<Body>{own});
    else
      emit(IntRange(space, 0, count).set_chunk_size(1),
           std::function(
               [this, first = own.first_tile](int tile) { run_on_host(first + tile, false); }));
  }

 private:
  static constexpr bool reduces = !std::is_same_v<Reduction, NoReduction>;

  static constexpr std::int64_t value_bytes() {
    if constexpr (reduces) return sizeof(typename Reduction::Value);
    return 0;
  }

  int count_gathers() const {
    int count = 0;
    body_.march.chain.for_each_gather([&](int /*link*/, const auto& /*gather*/) { ++count; });
    return count;
  }

  // Whether some tiles may run while messages travel. None may if a kernel reads a gathered pack
  // directly, since it could then read any ghost cell.
  bool overlaps_messages() const { return tables_.order && whole_fills_ == 0; }

  InPlace<Chain> in_place() const {
    return {body_.march.chain, *tables_.tiled, outputs_.empty() ? nullptr : outputs_[0].get()};
  }

  void fill_cut_boxes([[maybe_unused]] const Space& space, [[maybe_unused]] int first,
                      [[maybe_unused]] int end) const {
    if constexpr (Chain::can_run_in_place)
      if (!tables_.tiled->sides.empty() && tables_.tiled->cuts_boxes)
        deal_to_threads(halo_fill_label, space, &tables_.tiled->cost_before[first], end - first,
                        [&](int place) { fill_if_cut(first + place); });
  }

  template <class Work>
  static void deal_to_threads(const std::string& label, const Space& space,
                              const double* cost_before, int count, const Work& work) {
    HostShares shares(space.concurrency(), cost_before, count);
    Kokkos::parallel_for(label, IntRange(space, 0, space.concurrency()).set_chunk_size(1),
                         [&](int thread) { shares.work(thread, work); });
  }

  void fill_if_cut([[maybe_unused]] int tile) const {
    if constexpr (Chain::can_run_in_place) {
      const std::vector<TileSides>& sides = tables_.tiled->sides;
      if (!sides.empty() && !sides[tile].is_whole_box()) in_place().fill(tile);
    }
  }

  void run_on_host(int tile, [[maybe_unused]] bool are_cut_boxes_filled) const {
    if constexpr (Chain::can_run_in_place)
      if (!tables_.tiled->sides.empty() && in_place().can_run(tile, are_cut_boxes_filled))
        return body_.on_host(tile, [&](auto&... partials) { in_place().run(tile, partials...); });
    body_.on_host(tile);
  }

  void run_in_order(const std::string& label, const Space& space, const TileOrder* order, int first,
                    int end, [[maybe_unused]] bool probes) const {
    if (first == end) return;
    const TileTables& tiled = *tables_.tiled;
    const int* const tiles = order != nullptr ? order->tiles.data() : nullptr;
#ifdef PARTITA_GPU
    Body own = body_;
    own.first_tile = first;
    own.order = tiles;
    TileKernel::of<Body>(space).launch(label, space, end - first, tiled.shape.threads,
                                       own.scratch_bytes, tiled.left_for_cache, &own);
#else
    const auto tile_at = [&](int place) {
      return tiles != nullptr ? tiles[first + place] : first + place;
    };
    if (probes && !outputs_.empty())
      require_no_hidden_reads(label, outputs_, Captures::during([&] {
                                body_.march.run(ProbingLoop(), tile_at(0),
                                                host_tile_scratch(body_.scratch_bytes));
                              }));
    deal_to_threads(label, space,
                    &(order != nullptr ? order->cost_before : tiled.cost_before)[first],
                    end - first, [&](int place) { run_on_host(tile_at(place), true); });
#endif
  }

  static ChainOutline outline_of(const std::string& label, const Plan& plan, const Chain& given) {
    require_one_order(mesh_of(plan).order, loop_order);
    given.for_each_gather(
        [&](int /*link*/, const auto& gather) { gathering_halo(plan, gather.halo_number); });
    if constexpr (reduces)
      return given.template outline<typename Reduction::Value>(label, mesh_of(plan));
    else
      return given.outline(label, mesh_of(plan));
  }

  ChainLaunch(const Plan& plan, const Chain& given, const Reduction& reduction, ChainMemory& memory,
              const Space& space, const TileLimits& limits, const ChainOutline& outline)
      : tables_(chains_of(plan).tables_for(plan, outline.structure, given.shape, limits)),
        memory_(
            memory.reserve(space, tables_.stored_bytes() + tables_.tile_count() * value_bytes())),
        body_(placed(given, reduction, outline)),
        outputs_(outline.outputs),
        whole_fills_(outline.whole_fills),
        writes_gathered_(outline.writes_gathered),
        halo_(Chain::gathers ? mesh_of(plan).halo.lock() : nullptr) {
    if (!is_tiled()) return;
    const TileTables& tiled = *tables_.tiled;
    March<Chain>& march = body_.march;
    std::copy(tiled.schedule.begin(), tiled.schedule.end(), march.schedule);
    for (const auto& [link, record] : tables_.records)
      march.recorded[link] = {record.faces.data(), record.first_of_tile.data()};
    body_.scratch_bytes = static_cast<int>(
        std::max<std::int64_t>(tiled.layout.bytes, tiled.shape.threads * value_bytes()));
    march.tiles = tiled.tiles.data();
    march.columns = tiled.columns.data();
    march.march_axis = tiled.march_axis;
    march.slab = tiled.shape.slab;
    march.lead = tiled.lead;
    march.loaded = tables_.loaded.data();
    march.loaded_count = tables_.loaded.extent_int(0);
    march.memory = memory_.data();
    if constexpr (reduces)
      body_.reduction.partials =
          reinterpret_cast<typename Reduction::Value*>(memory_.data() + tables_.stored_bytes());
  }

  Body placed(const Chain& given, const Reduction& reduction, const ChainOutline& outline) const {
    const std::vector<TemporaryPlace> places = tables_.places(outline.structure, memory_.data());
    const Placing placing(outline, places);
    return Body{March<Chain>{given}, reduction};
  }

  template <class Launch, std::size_t... Number>
  void launch_stored([[maybe_unused]] const Launch& launch,
                     std::index_sequence<Number...> /*numbers*/) const {
    (launch_link(launch, Number, body_.march.chain.links.template get<Number>()), ...);
  }

  template <class Launch, class Kernel, int Count>
  void launch_link(const Launch& launch, int link, const Compute<Kernel, Count>& compute) const {
    if (link < tables_.stored_links)
      launch(tables_.stored->plans.at(link),
             independent(on_stored(compute.kernel, tables_.reaches[link])));
  }

  template <class Launch, class T>
  void launch_link(const Launch& launch, int link, const Record<T>& record) const {
    const auto own = tables_.records.find(link);
    if (own != tables_.records.end() && own->second.plan)
      launch(*own->second.plan, RecordStored<T>{record, own->second.faces.data()});
  }

  const ChainTables& tables_;
  Array<std::byte> memory_;
  Body body_;
  std::vector<SharedPack> outputs_;
  std::uint32_t whole_fills_;
  bool writes_gathered_;
  std::shared_ptr<HaloState> halo_;  // that gathers
};

// A chain's launch on its plan's own instance. It locks the plan's memory for temporaries, so host
// threads that launch on one plan take turns.
template <class Chain, class Reduction = NoReduction>
struct PlanChainLaunch : private std::lock_guard<std::mutex>, ChainLaunch<Chain, Reduction> {
  PlanChainLaunch(const std::string& label, const Plan& plan, const Chain& given,
                  const Reduction& reduction = {})
      : std::lock_guard<std::mutex>(chain_memory_of(plan).in_use),
        ChainLaunch<Chain, Reduction>(label, plan, given, reduction, chain_memory_of(plan),
                                      plan.space(),
                                      tile_limits<TileBody<Chain, Reduction>>(plan.space())) {}
};

}  // namespace partita::detail
