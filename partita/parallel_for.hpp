#pragma once

#include "partita/chain/launch.hpp"
#include "partita/detail/recording.hpp"
#include "partita/plan.hpp"

namespace partita {

// Calls kernel(b, i, j, k) once for each index of each box, where b is the box's position in the
// plan. As in Kokkos::parallel_for, the calls run in any order, and it does not wait for them.
template <class Kernel>
void parallel_for(const std::string& label, const Plan& plan, const Kernel& kernel) {
  using namespace detail;
  require_cell_kernel<Kernel>();
  const PlanTables& tables = tables_of(plan);
  const Observer::Launching launching(kernel);
  const std::lock_guard one_thread(tables.launching);
  if constexpr (has_native_graphs) {
    // The kernel may differ from call to call, so only partita::Graph can keep a graph.
    if (tables.strategy.pattern == Pattern::graph) {
      Recording once(tables.space);
      emit_each_box(Space(), tables, 0, tables.box_count(), kernel,
                    once.next_kernel(label, Pattern::graph));
      return once.submit();
    }
  }
  if (tables.streams)
    launch_on_streams(label, tables, kernel);
  else
    emit_launches(tables.space, tables, kernel, LaunchFor{label});
}

// Throws std::invalid_argument, naming the kernel, for a chain that cannot be right.
template <class... Links>
void parallel_for(const std::string& label, const Plan& plan,
                  const detail::Chain<Links...>& chain) {
  const detail::Observer::Launching launching(chain);
  const detail::PlanChainLaunch launch(label, plan, chain);
  launch.for_each_stored_link(plan, [&](const Plan& own, const auto& kernel) {
    partita::parallel_for(label, own, kernel);
  });
  if (launch.is_tiled()) launch.run_tiles(label, plan.space());
}

}  // namespace partita
