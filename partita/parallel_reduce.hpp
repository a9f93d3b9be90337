#pragma once

#include <stdexcept>

#include "partita/chain/reduce.hpp"
#include "partita/launch/several_reducers.hpp"
#include "partita/parallel_for.hpp"

namespace partita {

// Calls kernel(b, i, j, k, value) once for each index of each box. `result` is a Kokkos reducer, or
// a scalar or a View of rank 0 for a sum. As in Kokkos, it waits only if the result is a scalar.
template <class Kernel, class Result>
void parallel_reduce(const std::string& label, const Plan& plan, const Kernel& kernel,
                     Result&& result) {
  auto reducer = detail::reducer_for(std::forward<Result>(result));
  detail::require_reduction_kernel<Kernel, decltype(reducer)>();
  const detail::PlanTables& tables = detail::tables_of(plan);
  const detail::Observer::Launching launching(kernel);
  const std::lock_guard one_thread(tables.launching);
  if (tables.uses_chunks()) detail::mark_for_tools("fused", label);
  detail::reduce(label, tables, detail::kernel_for(detail::in_order_of(plan, kernel), reducer),
                 reducer);
}

// A chain's last kernel reduces, and may also write.
template <class... Links, class Result>
void parallel_reduce(const std::string& label, const Plan& plan,
                     const detail::Chain<Links...>& chain, Result&& result) {
  using namespace detail;
  auto reducer = reducer_for(std::forward<Result>(result));
  const auto finish = [&](const auto& launch) {
    if (launch.is_tiled())
      return join_all_tiles(label, plan.space(), launch.body().reduction,
                            launch.tables().tile_count());
    const std::lock_guard one_thread(tables_of(plan).launching);
    reduce(label, tables_of(plan), launch.last_kernel(), reducer);
  };
  launch_chain(label, plan, chain_for(chain, reducer),
               TileReduction<decltype(reducer)>{reducer, nullptr}, finish);
}

namespace detail {

template <class... Links, class... Reducers>
auto kernel_for_several(const Chain<Links...>& chain, const SeveralReducers<Reducers...>& all) {
  return chain.with_last([&](const auto& last) { return kernel_for_several(last, all); });
}

template <class Kernel, class... Reducers>
void reduce_several(const std::string& label, const Plan& plan, const Kernel& kernel,
                    const Reducers&... reducers) {
  typename SeveralReducers<Reducers...>::value_type values{};
  const SeveralReducers<Reducers...> all(values, reducers...);
  partita::parallel_reduce(label, plan, kernel_for_several(kernel, all), all);
  all.hand_out(plan.space());
}

}  // namespace detail

// Several results in one pass. The kernel, or a chain's last one, takes a value for each. It waits.
template <class Kernel, class First, class Second, class... Rest>
void parallel_reduce(const std::string& label, const Plan& plan, const Kernel& kernel,
                     First&& first, Second&& second, Rest&&... rest) {
  using detail::reducer_for;
  detail::reduce_several(label, plan, kernel, reducer_for(std::forward<First>(first)),
                         reducer_for(std::forward<Second>(second)),
                         reducer_for(std::forward<Rest>(rest))...);
}

namespace detail {

template <class Reducer, class Results>
auto operation_by_box(const Plan& plan, const Results& results) {
  using Value = typename Results::value_type;
  using Operation =
      std::conditional_t<std::is_void_v<Reducer>, Kokkos::Sum<Value, Kokkos::HostSpace>, Reducer>;
  static_assert(Results::rank == 1 && kernels_can_access<Results>,
                "partita::parallel_reduce_by_box needs a View of rank 1 in the memory space of "
                "Kokkos::DefaultExecutionSpace");
  const int boxes = tables_of(plan).whole_boxes();
  if (results.extent(0) != static_cast<std::size_t>(boxes))
    throw std::invalid_argument("partita::parallel_reduce_by_box: the plan has " +
                                std::to_string(boxes) + " boxes, but the View has " +
                                std::to_string(results.extent(0)) + " entries");
  static Value unused{};  // only its init and join are called
  return with_fixed_ties(Operation(unused));
}

template <class Kernel, class Operation, class Results>
void reduce_by_box(const std::string& label, const PlanTables& tables, const Kernel& kernel,
                   const Operation& operation, const Results& results) {
  using Value = typename Results::value_type;
  const ResultsByBox<Operation, Results> by_box{operation, results,
                                                reinterpret_cast<Value*>(tables.partials.data()),
                                                tables.split_boxes.data()};
  const std::lock_guard one_thread(tables.launching);
  mark_for_tools("fused", label);
  emit_part_reductions(tables.space, tables, kernel, operation, by_box, LaunchFor{label});
  if (const int split = tables.split_boxes.extent_int(0); split > 0)
    Kokkos::parallel_for(label, PartTeams(tables.space, split, part_team), by_box);
}

}  // namespace detail

// Reduces each box on its own, into results(b), and does not wait. `Reducer` is a type such as
// Kokkos::Min<double>; without one, it is a sum. Throws std::invalid_argument unless `results` has
// an entry for each box.
template <class Reducer = void, class Kernel, class Results>
void parallel_reduce_by_box(const std::string& label, const Plan& plan, const Kernel& kernel,
                            const Results& results) {
  using namespace detail;
  auto operation = operation_by_box<Reducer>(plan, results);
  require_reduction_kernel<Kernel, decltype(operation)>();
  const Observer::Launching launching(kernel);
  reduce_by_box(label, tables_of(plan), kernel_for(in_order_of(plan, kernel), operation), operation,
                results);
}

template <class Reducer = void, class... Links, class Results>
void parallel_reduce_by_box(const std::string& label, const Plan& plan,
                            const detail::Chain<Links...>& chain, const Results& results) {
  using namespace detail;
  auto operation =
      in_turn_of_halo(plan, chain, [&] { return operation_by_box<Reducer>(plan, results); });
  using Operation = decltype(operation);
  const auto finish = [&](const auto& launch) {
    if (!launch.is_tiled())
      return reduce_by_box(label, tables_of(plan), launch.last_kernel(), operation, results);
    JoinTiles<Operation, Results>{launch.body().reduction,
                                  launch.tables().tiled->first_tile_on_device.data(), 0, results}
        .launch(label, plan.space(), results.extent_int(0));
  };
  launch_chain(label, plan, chain_for(chain, operation),
               TileReduction<Operation>{operation, nullptr}, finish);
}

}  // namespace partita
