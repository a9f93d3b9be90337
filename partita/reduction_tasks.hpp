// A reduction for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/kernel_tasks.hpp"
#include "partita/launch/partial_results.hpp"

namespace partita {

// A partial result for each box, and the task that joins them into the reducer's View and clears
// them. Copies share the results.
template <class Reducer>
class PartialResults {
  static_assert(detail::can_call<detail::AtomicJoinCall, void, Reducer> &&
                    detail::kernels_can_access<typename Reducer::result_view_type>,
                "partita::PartialResults takes Kokkos::Sum, Min or Max, with its result in a View "
                "on the device");

 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Plan::execution_space>;

  PartialResults(std::string label, const Reducer& reducer, int boxes)
      : label_(std::move(label)), reducer_(reducer), values_(label_, boxes) {
    clear();
  }

  // Forgets what tasks have left without a join. It waits.
  void clear() const {
    Value identity;
    reducer_.init(identity);
    Kokkos::deep_copy(values_, identity);
  }

  void launch(const Plan::execution_space& exec) const {
    detail::LaunchFor{label_}(detail::PartTeams(exec, 1, detail::part_team), join());
  }

  Node then(const Node& node) const {
    detail::GraphNode last{node};
    detail::AppendNode{label_, last}(detail::PartTeams(detail::Space(), 1, detail::part_team),
                                     join());
    return last.ref;
  }

  // With a host backend, joins on the calling thread.
  void run() const {
    static_assert(!detail::on_gpu || sizeof(Reducer) == 0, "a GPU's tasks must be launched");
    reducer_.init(reducer_.reference());
    for (std::size_t b = 0; b < values_.size(); ++b) {
      reducer_.join(reducer_.reference(), values_(b));
      reducer_.init(values_(b));
    }
  }

 private:
  template <class, class>
  friend class ReductionTasks;
  using Value = typename Reducer::value_type;

  detail::JoinAndClear<Reducer> join() const {
    return {reducer_, values_.data(), values_.extent_int(0)};
  }
  Value* of_box(int b) const { return values_.data() + b; }
  detail::ReduceInto<Reducer> into(int b) const { return {reducer_, of_box(b)}; }

  std::string label_;
  Reducer reducer_;
  detail::Array<Value> values_;
};

// parallel_reduce as a task for each of a plan's boxes, with the calls of KernelTasks. Each task
// runs once between two joins of the partial results.
template <class Kernel, class Reducer>
class ReductionTasks {
 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Plan::execution_space>;

  // Throws std::invalid_argument unless there is a partial result for each box.
  ReductionTasks(std::string label, const Plan& plan, const Kernel& kernel,
                 const PartialResults<Reducer>& partials)
      : label_(std::move(label)),
        plan_(plan),
        kernel_(detail::in_order_of(plan, kernel)),
        partials_(partials) {
    detail::require_reduction_kernel<Kernel, Reducer>();
    if (partials.values_.extent_int(0) != tables().whole_boxes())
      throw std::invalid_argument(
          "partita::ReductionTasks: the plan has " + std::to_string(tables().whole_boxes()) +
          " boxes, but there are " + std::to_string(partials.values_.size()) + " partial results");
  }

  void launch(const Plan::execution_space& exec, int b) const {
    using namespace detail;
    const Observer::Launching launching(kernel_);
    const int entry = tables().first_entry(b);
    // A reduction overwrites its result, so it serves only a box that is one launch.
    if (tables().first_entry(b + 1) != entry + 1) return emit_teams(exec, b, LaunchFor{label_});
    const IntBox& box = tables().boxes[entry];
    const Policy policy = tables().strategy.policy;
    emit_box(exec, policy == Policy::mdrange && !is_one_mdrange(box) ? Policy::range : policy,
             tables().number_of(entry), box, kernel_,
             [&](const auto& indices, const auto& functor) {
               launch_reduce(label_, indices, functor, partials_.into(b));
             });
  }

  // Boxes [first, end) as the plan's strategy launches them, on the plan's instance.
  void launch(int first, int end) const {
    const int first_entry = tables().first_entry(first);
    const int end_entry = tables().first_entry(end);
    if (!tables().has_cells(first_entry, end_entry)) return;
    const detail::Observer::Launching launching(kernel_);
    const std::lock_guard one_thread(tables().launching);
    if (tables().uses_chunks()) detail::mark_for_tools("fused", label_);
    detail::reduce(label_, tables(), first_entry, end_entry, kernel_, partials_.into(first));
  }

  Node then(const Node& node, int b) const {
    detail::GraphNode last{node};
    emit_teams(detail::Space(), b, detail::AppendNode{label_, last});
    return last.ref;
  }

  int parts(int b) const { return detail::parts_of(tables(), b); }

  void run(int b, int first, int end) const {
    const Reducer& operation = partials_.reducer_;
    detail::LanePartials<Reducer> lanes(operation);
    detail::for_each_part(tables(), b, first, end, [&](int number, const auto& cells) {
      detail::CellBody<Ordered>{kernel_, number}.accumulate(cells, lanes);
    });
    typename Reducer::value_type value;
    operation.init(value);
    lanes.join_into(value);
    detail::atomic_join(operation, partials_.of_box(b), value);
  }

 private:
  using Ordered = detail::InLoopOrder<Kernel>;

  const detail::PlanTables& tables() const { return detail::tables_of(plan_); }

  template <class Emit>
  void emit_teams(const detail::Space& space, int b, const Emit& emit) const {
    for (int entry = tables().first_entry(b); entry < tables().first_entry(b + 1); ++entry) {
      const detail::ReduceBoxInTeams<Ordered, Reducer> teams{
          {kernel_, tables().number_of(entry), tables().boxes[entry]},
          partials_.reducer_,
          partials_.of_box(b)};
      if (teams.box.cells() > 0) emit(teams.policy(space), teams);
    }
  }

  std::string label_;
  Plan plan_;
  Ordered kernel_;
  PartialResults<Reducer> partials_;
};

}  // namespace partita
