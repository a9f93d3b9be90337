#pragma once

#include <stdexcept>

#include "partita/detail/reduce.hpp"
#include "partita/detail/reduce_parts.hpp"
#include "partita/plan.hpp"

namespace partita {

// Calls kernel(b, i, j, k, value) once for each index of each box. `result` is a Kokkos reducer, or
// a scalar or a View of rank 0 for a sum. As in Kokkos, it waits only if the result is a scalar.
template <class Kernel, class Result>
void parallel_reduce(const std::string& label, const Plan& plan, const Kernel& kernel,
                     Result&& result) {
  auto reducer = detail::reducer_for(std::forward<Result>(result));
  detail::require_reduction_kernel<Kernel, decltype(reducer)>();
  const detail::PlanTables& tables = detail::tables_of(plan);
  const std::lock_guard one_thread(tables.launching);
  detail::reduce(label, tables, detail::kernel_for(kernel, reducer), reducer);
}

// Reduces each box on its own, into results(b), and does not wait. `Reducer` is a type such as
// Kokkos::Min<double>; without one, it is a sum. Throws std::invalid_argument unless `results` has
// an entry for each box.
template <class Reducer = void, class Kernel, class Results>
void parallel_reduce_by_box(const std::string& label, const Plan& plan, const Kernel& kernel,
                            const Results& results) {
  using namespace detail;
  using Value = typename Results::value_type;
  using Operation =
      std::conditional_t<std::is_void_v<Reducer>, Kokkos::Sum<Value, Kokkos::HostSpace>, Reducer>;
  static_assert(Results::rank == 1 && kernels_can_access<Results>,
                "partita::parallel_reduce_by_box needs a View of rank 1 in the memory space of "
                "Kokkos::DefaultExecutionSpace");
  require_reduction_kernel<Kernel, Operation>();
  const PlanTables& tables = tables_of(plan);
  if (results.extent(0) != static_cast<std::size_t>(tables.whole_boxes()))
    throw std::invalid_argument("partita::parallel_reduce_by_box: the plan has " +
                                std::to_string(tables.whole_boxes()) + " boxes, but the View has " +
                                std::to_string(results.extent(0)) + " entries");

  Value unused{};
  auto operation = with_fixed_ties(Operation(unused));
  const ResultsByBox<decltype(operation), Results> by_box{
      operation, results, reinterpret_cast<Value*>(tables.partials.data()),
      tables.split_boxes.data()};
  const std::lock_guard one_thread(tables.launching);
  emit_part_reductions(tables.space, tables, kernel_for(kernel, operation), operation, by_box,
                       LaunchFor{label});
  if (const int split = tables.split_boxes.extent_int(0); split > 0)
    Kokkos::parallel_for(label, PartTeams(tables.space, split, part_team), by_box);
}

}  // namespace partita
