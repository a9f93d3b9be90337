#pragma once

#include "partita/chain/launch.hpp"
#include "partita/launch/recording.hpp"
#include "partita/plan.hpp"

namespace partita {

// Calls kernel(b, i, j, k) once for each index of each box, where b is the box's position in the
// plan. As in Kokkos::parallel_for, the calls run in any order, and it does not wait for them.
template <class Kernel>
void parallel_for(const std::string& label, const Plan& plan, const Kernel& given) {
  using namespace detail;
  require_cell_kernel<Kernel>();
  const auto& kernel = in_order_of(plan, given);
  const PlanTables& tables = tables_of(plan);
  const Observer::Launching launching(kernel);
  const std::lock_guard one_thread(tables.launching);
  if (tables.uses_chunks()) mark_for_tools("fused", label);
  if constexpr (has_native_graphs && compiles_patterns) {
    // The kernel may differ from call to call, so only partita::Graph can keep a graph.
    if (tables.strategy.pattern == Pattern::graph) {
      Recording once(tables.space);
      emit_each_box(Space(), tables, 0, tables.box_count(), kernel,
                    once.next_kernel(label, Pattern::graph));
      return once.submit();
    }
  }
  if constexpr (compiles_patterns)
    if (tables.streams) return launch_on_streams(label, tables, kernel);
  emit_launches(tables.space, tables, kernel, LaunchFor{label});
}

namespace detail {

// If the chain gathers, other ranks are told of an exception. Where its halo is not the plan's,
// they may be waiting in either.
template <class Chain, class Work>
auto in_turn_of_halo(const Plan& plan, const Chain& chain, const Work& work) {
  std::shared_ptr<HaloState> own;
  chain.for_each_gather(
      [&](int /*link*/, const auto& gather) { own = HaloState::with_number(gather.halo_number); });
  const std::shared_ptr<HaloState> of_plan = Chain::gathers ? mesh_of(plan).halo.lock() : nullptr;
  const auto in_own_turn = [&] { return own && own != of_plan ? own->in_turn(work) : work(); };
  return of_plan ? of_plan->in_turn(in_own_turn) : in_own_turn();
}

// Makes all of a chain's launches but that of a last kernel which is not tiled, and then calls
// finish(launch).
template <class Chain, class Reduction, class Finish>
void launch_chain(const std::string& label, const Plan& plan, const Chain& chain,
                  const Reduction& reduction, const Finish& finish) {
  in_turn_of_halo(plan, chain, [&] {
    chain.for_each_gather([&](int /*link*/, const auto& gather) {
      gather.announce(gathering_halo(plan, gather.halo_number));
    });
    const Observer::Launching launching(chain);
    const PlanChainLaunch launch(label, plan, chain, reduction);
    if (tables_of(plan).strategy.pattern == Pattern::fused) mark_for_tools("chain", label);
    launch.begin_gathers(plan.space());
    launch.for_each_stored_compute(
        [&](const Plan& own, const auto& kernel) { partita::parallel_for(label, own, kernel); });
    if (launch.is_tiled()) launch.run_tiles(label, plan.space());
    finish(launch);
  });
}

}  // namespace detail

// Throws std::invalid_argument, naming the kernel, for a chain that cannot be right.
template <class... Links>
void parallel_for(const std::string& label, const Plan& plan,
                  const detail::Chain<Links...>& chain) {
  detail::launch_chain(label, plan, chain, detail::NoReduction(), [&](const auto& launch) {
    if (!launch.is_tiled()) partita::parallel_for(label, plan, launch.last_kernel());
  });
}

}  // namespace partita
