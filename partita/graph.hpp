#pragma once

#include <functional>
#include <list>

#include "partita/chain/reduce.hpp"
#include "partita/flux_register.hpp"
#include "partita/launch/recording.hpp"
#include "partita/plan.hpp"

namespace partita {

// A step of several launches, recorded once and replayed in order by submit(). It keeps copies of
// the plans and kernels, so a value that changes from step to step must be read from a View.
//
// A GPU gets a graph of its own. A host has none, and launches the kernels one after another.
class Graph {
 public:
  // Every launch goes to `exec`, whatever its plan's instance.
  explicit Graph(const Plan::execution_space& exec) : space_(exec) {}

  template <class Kernel>
  void parallel_for(const std::string& label, const Plan& plan, const Kernel& given) {
    detail::require_cell_kernel<Kernel>();
    const auto kernel = detail::in_order_of(plan, given);
    const detail::PlanTables* tables = keep(plan);
    record(label, tables->strategy.pattern, [tables, kernel](const auto& space, const auto& emit) {
      detail::emit_launches(space, *tables, kernel, emit);
    });
  }

  // The result must be in a View that kernels can write, since submit() does not wait for it.
  template <class Kernel, class Result>
  void parallel_reduce(const std::string& label, const Plan& plan, const Kernel& kernel,
                       Result&& result) {
    using namespace detail;
    auto reducer = recordable(reducer_for(std::forward<Result>(result)));
    require_reduction_kernel<Kernel, decltype(reducer)>();
    record_reduction(label, plan, kernel_for(in_order_of(plan, kernel), reducer), reducer);
  }

  template <class... Links>
  void parallel_for(const std::string& label, const Plan& plan,
                    const detail::Chain<Links...>& chain) {
    const auto launch = record_computes(label, plan, chain, detail::NoReduction());
    if (!launch->is_tiled()) return parallel_for(label, plan, launch->last_kernel());
    launch_in_turn([label, launch, space = space_] { launch->run_tiles(label, space); });
  }

  template <class... Links, class Result>
  void parallel_reduce(const std::string& label, const Plan& plan,
                       const detail::Chain<Links...>& chain, Result&& result) {
    using namespace detail;
    auto reducer = recordable(reducer_for(std::forward<Result>(result)));
    const auto launch = record_computes(label, plan, chain_for(chain, reducer),
                                        TileReduction<decltype(reducer)>{reducer, nullptr});
    if (!launch->is_tiled()) return record_reduction(label, plan, launch->last_kernel(), reducer);
    launch_in_turn([label, launch, space = space_] {
      launch->run_tiles(label, space);
      join_all_tiles(label, space, launch->body().reduction, launch->tables().tile_count());
    });
  }

  // As halo.fill(fields...). These three throw std::invalid_argument if the halo has several ranks.
  template <class... Fields>
  void fill(const Halo& halo, const Fields&... fields) {
    const detail::HaloState& state = *halos_.emplace_back(detail::halo_state(halo));
    require_one_rank("fill", state);
    record_exchange(detail::halo_fill_label, state.ghosts(),
                    detail::checked_fields(state.check_for_fill(), fields...));
  }

  template <class... Fields>
  void average_down(const Halo& halo, const Fields&... fields) {
    detail::HaloState& state = *halos_.emplace_back(detail::halo_state(halo));
    require_one_rank("average_down", state);
    for (const detail::HaloExchange& exchange : state.covered())
      record_exchange(detail::halo_average_label, exchange,
                      detail::checked_fields(state.check_for_averaging(), fields...));
  }

  template <class Field>
  void reflux(const FluxRegister& fluxes, const Field& u) {
    const detail::FluxState* state = detail::flux_state(fluxes);
    if (state == nullptr) return;
    require_one_rank("reflux", state->halo());
    const auto correct = state->refluxing(u);
    record_exchange(detail::flux_means_label, state->tables().exchange, state->means_of_sums());
    record(detail::reflux_label, detail::Pattern::fused, correct);
    registers_.push_back(fluxes);
  }

  // As fluxes.add(axis, field, weights).
  template <class Field>
  void add(const FluxRegister& fluxes, int axis, const Field& field, const LevelWeights& weights) {
    if (const detail::FluxState* state = detail::flux_state(fluxes))
      record(detail::add_fluxes_label, detail::Pattern::fused, state->adding(axis, field, weights));
    registers_.push_back(fluxes);
  }

  // Does not wait. The first call after recording builds the graph.
  void submit() {
    for (const detail::SharedPack& pack : packs_) detail::Observer::announce(pack);
    const detail::Observer::Launching launching(0);
    for (const auto& launch : launches_) launch();
  }

 private:
  const detail::PlanTables* keep(const Plan& plan) {
    return &detail::tables_of(plans_.emplace_back(plan));
  }

  static void require_one_rank(const std::string& call, const detail::HaloState& halo) {
    if (halo.has_other_ranks())
      throw std::invalid_argument("partita::Graph::" + call +
                                  ": a graph cannot hold messages between ranks; make this call "
                                  "itself between two graphs");
  }

  // It has a buffer of its own, since the halo may be used on another instance meanwhile.
  template <class Fields>
  void record_exchange(const std::string& label, const detail::HaloExchange& exchange,
                       const Fields& fields, const detail::StageTables* part = nullptr) {
    const detail::ExchangeLaunch launch{
        exchange, fields,
        buffers_.emplace_back(space_, exchange, fields.contents.bytes_per_cell,
                              detail::ExchangeRanks())};
    record(label, detail::Pattern::fused, [launch, part](const auto& space, const auto& emit) {
      launch.emit_stage(space, part != nullptr ? *part : launch.exchange.local, emit);
    });
  }

  template <class Reducer>
  static Reducer recordable(const Reducer& reducer) {
    static_assert(detail::kernels_can_access<typename Reducer::result_view_type>,
                  "a recorded reduction needs its result in a View on the device");
    return reducer;
  }

  template <class Kernel, class Reducer>
  void record_reduction(const std::string& label, const Plan& plan, const Kernel& kernel,
                        const Reducer& reducer) {
    using namespace detail;
    const PlanTables* tables = keep(plan);
    const ResultOfParts<Reducer> all{reducer, allocate_on<typename Reducer::value_type>(
                                                  space_, "partial results", tables->parts.size())};
    record(label, Pattern::fused, [tables, kernel, all](const auto& space, const auto& emit) {
      emit_part_reductions(space, *tables, kernel, all.reducer, all, emit);
      emit(PartTeams(space, 1, part_team), all);
    });
  }

  template <class Chain, class Reduction>
  auto record_computes(const std::string& label, const Plan& plan, const Chain& chain,
                       const Reduction& reduction) {
    using namespace detail;
    keep(plan);
    note_packs_of(chain);
    auto launch = std::make_shared<const ChainLaunch<Chain, Reduction>>(
        label, plan, chain, reduction, *chain_memory_, space_,
        tile_limits<TileBody<Chain, Reduction>>(space_));
    memories_.push_back(launch->memory());
    chain.for_each_gather([&](int link, const auto& gather) {
      require_one_rank("parallel_for", *gather.halo);
      record_exchange(halo_fill_label, gather.halo->ghosts(), gather.fields,
                      &gather.local_stage(launch->fills_all(link)));
      halos_.push_back(gathering_halo(plan, gather.halo_number));
    });
    launch->for_each_stored_compute(
        [&](const Plan& own, const auto& kernel) { this->parallel_for(label, own, kernel); });
    return launch;
  }

  template <class Kernel>
  void note_packs_of(const Kernel& kernel) {
    const detail::Captures captures = detail::Captures::of(kernel);
    for (const auto* found : {&captures.packs, &captures.outputs})
      packs_.insert(packs_.end(), found->begin(), found->end());
  }

  // emit_all(space, emit) gives one kernel's launches.
  template <class EmitAll>
  void record(const std::string& label, detail::Pattern pattern, const EmitAll& emit_all) {
    note_packs_of(emit_all);
    if constexpr (detail::has_native_graphs) {
      if (!recording_) {
        recording_ = std::make_shared<detail::Recording>(space_);
        launches_.emplace_back([recording = recording_] { recording->submit(); });
      }
      emit_all(detail::Space(), recording_->next_kernel(label, pattern));
    } else {
      static_cast<void>(pattern);
      launch_in_turn(
          [label, emit_all, space = space_] { emit_all(space, detail::LaunchFor{label}); });
    }
  }

  // A chain's tiles are no launch of Kokkos', so a GPU makes it between two graphs.
  void launch_in_turn(std::function<void()> launch) {
    recording_.reset();
    launches_.push_back(std::move(launch));
  }

  Plan::execution_space space_;
  std::vector<Plan> plans_;
  std::vector<std::shared_ptr<detail::HaloState>> halos_;
  std::vector<FluxRegister> registers_;
  std::list<detail::ExchangeBuffer> buffers_;
  std::vector<detail::SharedPack> packs_;
  std::unique_ptr<detail::ChainMemory> chain_memory_ = std::make_unique<detail::ChainMemory>();
  std::vector<detail::Array<std::byte>> memories_;  // that earlier chains were given
  std::shared_ptr<detail::Recording> recording_;    // that the next kernel joins
  std::vector<std::function<void()>> launches_;
};

}  // namespace partita
