#pragma once

#include <functional>

#include "partita/detail/recording.hpp"
#include "partita/detail/reduce.hpp"
#include "partita/detail/reduce_parts.hpp"
#include "partita/halo.hpp"
#include "partita/plan.hpp"

namespace partita {

// A step of several launches, recorded once and replayed in order by submit(). It keeps copies of
// the plans and kernels, so a value that changes from step to step must be read from a View.
//
// A GPU gets a graph of its own. A host has none, and launches the kernels one after another.
class Graph {
 public:
  // Every launch goes to `exec`, whatever its plan's instance.
  explicit Graph(const Plan::execution_space& exec)
      : space_(exec), recording_(std::make_unique<detail::Recording>(exec)) {}

  template <class Kernel>
  void parallel_for(const std::string& label, const Plan& plan, const Kernel& kernel) {
    detail::require_cell_kernel<Kernel>();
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
    using Reducer = decltype(reducer_for(std::forward<Result>(result)));
    require_reduction_kernel<Kernel, Reducer>();
    static_assert(kernels_can_access<typename Reducer::result_view_type>,
                  "a recorded reduction needs its result in a View on the device");
    const PlanTables* tables = keep(plan);
    const ResultOfParts<Reducer> all{
        reducer_for(std::forward<Result>(result)),
        allocate_on<typename Reducer::value_type>(space_, "partial results", tables->parts.size())};
    record(label, Pattern::fused, [tables, kernel, all](const auto& space, const auto& emit) {
      emit_part_reductions(space, *tables, kernel_for(kernel, all.reducer), all.reducer, all, emit);
      emit(PartTeams(space, 1, part_team), all);
    });
  }

  // As halo.fill(fields...). Throws std::invalid_argument if the halo has several ranks.
  template <class... Fields>
  void fill(const Halo& halo, const Fields&... fields) {
    const detail::HaloExchange* exchange = &halos_.emplace_back(halo).recordable_exchange();
    const auto checked = halo.checked("fill", exchange->takes_means(), fields...);
    record(detail::halo_fill_label, detail::Pattern::fused,
           [exchange, checked](const auto& space, const auto& emit) {
             detail::emit_regions(space, exchange->local, checked, {}, emit);
             detail::emit_split_cells(space, *exchange, checked, {}, emit);
           });
  }

  // Does not wait. The first call after recording builds the graph.
  void submit() {
    for (const detail::SharedPack& pack : packs_) detail::Observer::announce(pack);
    for (const auto& launch : launches_) launch();
    recording_->submit();
  }

 private:
  const detail::PlanTables* keep(const Plan& plan) {
    return &detail::tables_of(plans_.emplace_back(plan));
  }

  // emit_all(space, emit) gives one kernel's launches.
  template <class EmitAll>
  void record(const std::string& label, detail::Pattern pattern, const EmitAll& emit_all) {
    if constexpr (detail::has_native_graphs) {
      for (detail::SharedPack& pack : detail::Captures::packs_of(emit_all))
        packs_.push_back(std::move(pack));
      emit_all(detail::Space(), recording_->next_kernel(label, pattern));
    } else {
      static_cast<void>(pattern);
      launches_.emplace_back(
          [label, emit_all, space = space_] { emit_all(space, detail::LaunchFor{label}); });
    }
  }

  Plan::execution_space space_;
  std::vector<Plan> plans_;
  std::vector<Halo> halos_;
  std::vector<detail::SharedPack> packs_;  // a GPU's graph does not copy its kernels again
  std::vector<std::function<void()>> launches_;
  std::unique_ptr<detail::Recording> recording_;
};

}  // namespace partita
