// A reduction for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/kernel_tasks.hpp"
#include "partita/launch/partial_results.hpp"

namespace partita {

// parallel_reduce as a task for each of a plan's boxes, with the calls of KernelTasks, and one more
// task that joins their results. Each box's task runs once before each join.
template <class Kernel, class Reducer>
class ReductionTasks {
  using Value = typename Reducer::value_type;
  static_assert(
      detail::can_call<detail::AtomicJoinCall, void, Reducer> && std::is_arithmetic_v<Value> &&
          detail::kernels_can_access<typename Reducer::result_view_type>,
      "partita::ReductionTasks takes Kokkos::Sum, Min or Max of a number, with its result "
      "in a View on the device");

 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Plan::execution_space>;

  ReductionTasks(std::string label, const Plan& plan, const Kernel& kernel, const Reducer& reducer)
      : label_(std::move(label)),
        plan_(plan),
        kernel_(detail::in_order_of(plan, kernel)),
        reducer_(reducer),
        partials_(label_, tables().whole_boxes()) {
    detail::require_reduction_kernel<Kernel, Reducer>();
    clear();
  }

  // The same tasks, on a plan of the same boxes that has another strategy. Either object may run
  // each box's task, or the join. Throws std::invalid_argument if the boxes differ.
  ReductionTasks with_plan(const Plan& plan) const {
    if (plan.boxes() != plan_.boxes() ||
        detail::tables_of(plan).whole_boxes() != partials_.extent_int(0))
      throw std::invalid_argument("partita::ReductionTasks::with_plan: the plan has other boxes");
    ReductionTasks other = *this;
    other.plan_ = plan;
    return other;
  }

  void launch(const Plan::execution_space& exec, int b) const {
    using namespace detail;
    const EntryRange entries(tables(), b, b + 1);
    const Observer::Launching launching(kernel_);
    // A reduction overwrites its result, so it serves only a box that is one launch.
    if (entries.end != entries.first + 1) return emit_teams(exec, b, LaunchFor{label_});
    const IntBox& box = tables().boxes[entries.first];
    const Policy policy = tables().strategy.policy;
    emit_box(exec, policy == Policy::mdrange && !is_one_mdrange(box) ? Policy::range : policy,
             tables().number_of(entries.first), box, kernel_,
             [&](const auto& indices, const auto& functor) {
               launch_reduce(label_, indices, functor, into(b));
             });
  }

  // Boxes [first, end) as the plan's strategy launches them, on the plan's own instance.
  void launch_together(int first, int end) const {
    const detail::EntryRange entries(tables(), first, end);
    if (!tables().has_cells(entries.first, entries.end)) return;
    const detail::Observer::Launching launching(kernel_);
    const std::lock_guard one_thread(tables().launching);
    if (tables().uses_chunks()) detail::mark_for_tools("fused", label_);
    detail::reduce(label_, tables(), entries.first, entries.end, kernel_, into(first));
  }

  Node then(const Node& node, int b) const {
    detail::GraphNode last{node};
    emit_teams(detail::Space(), b, detail::AppendNode{label_, last});
    return last.ref;
  }

  int parts(int b) const { return detail::parts_of(tables(), b); }

  void run(int b, int first, int end) const {
    detail::LanePartials<Reducer> lanes(reducer_);
    detail::for_each_part(tables(), b, first, end, [&](int number, const auto& cells) {
      detail::CellBody<Ordered>{kernel_, number}.accumulate(cells, lanes);
    });
    Value value;
    reducer_.init(value);
    lanes.join_into(value);
    detail::join_among_threads(reducer_, partials_.data() + b, value);
  }

  // These three put the result in the reducer's View, and clear those of the boxes.
  void launch_join(const Plan::execution_space& exec) const {
    detail::LaunchFor{label_}(detail::PartTeams(exec, 1, detail::part_team), join());
  }

  Node then_join(const Node& node) const {
    detail::GraphNode last{node};
    detail::AppendNode{label_, last}(detail::PartTeams(detail::Space(), 1, detail::part_team),
                                     join());
    return last.ref;
  }

  void run_join() const {
    static_assert(!detail::on_gpu || sizeof(Kernel) == 0, "a GPU's tasks must be launched");
    join().on_host();
  }

  // Forgets the results of tasks that no join has followed. It waits.
  void clear() const {
    Value identity;
    reducer_.init(identity);
    Kokkos::deep_copy(partials_, identity);
  }

 private:
  using Ordered = detail::InLoopOrder<Kernel>;

  const detail::PlanTables& tables() const { return detail::tables_of(plan_); }
  detail::ReduceInto<Reducer> into(int b) const { return {reducer_, partials_.data() + b}; }
  detail::JoinAndClear<Reducer> join() const {
    return {reducer_, partials_.data(), partials_.extent_int(0)};
  }

  template <class Emit>
  void emit_teams(const detail::Space& space, int b, const Emit& emit) const {
    const detail::EntryRange entries(tables(), b, b + 1);
    for (int entry = entries.first; entry < entries.end; ++entry) {
      const detail::ReduceBoxInTeams<Ordered, Reducer> teams{
          {kernel_, tables().number_of(entry), tables().boxes[entry]},
          reducer_,
          partials_.data() + b};
      if (teams.box.cells() > 0) emit(teams.policy(space), teams);
    }
  }

  std::string label_;
  Plan plan_;
  Ordered kernel_;
  Reducer reducer_;
  detail::Array<Value> partials_;  // of each box
};

}  // namespace partita
