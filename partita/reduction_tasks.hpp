// A reduction for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/kernel_tasks.hpp"
#include "partita/launch/partial_results.hpp"
#include "partita/launch/reduce.hpp"
#include "partita/launch/single_task.hpp"

namespace partita {

// parallel_reduce as a task for each of a plan's boxes, and one more task that joins their results.
// Each box's task runs once before each join. A range of boxes is launched as the plan's strategy
// says on the plan's own instance, and box by box on any other.
template <class Kernel, class Reducer>
class ReductionTasks final : public Tasks {
  using Value = typename Reducer::value_type;
  static_assert(
      detail::can_call<detail::AtomicJoinCall, void, Reducer> && std::is_arithmetic_v<Value> &&
          detail::kernels_can_access<typename Reducer::result_view_type>,
      "partita::ReductionTasks takes Kokkos::Sum, Min or Max of a number, with its result "
      "in a View on the device");

 public:
  ReductionTasks(std::string label, const Plan& plan, const Kernel& kernel, const Reducer& reducer)
      : Tasks(detail::tables_of(plan).whole_boxes()),
        label_(std::move(label)),
        plan_(plan),
        kernel_(detail::in_order_of(plan, kernel)),
        reducer_(reducer),
        partials_(label_, size()) {
    detail::require_reduction_kernel<Kernel, Reducer>();
    clear();
  }

  // The same tasks, on a plan of the same boxes that has another strategy. Either object may run
  // each box's task, or the join. Throws std::invalid_argument if the boxes differ.
  ReductionTasks with_plan(const Plan& plan) const {
    if (plan.boxes() != plan_.boxes() || detail::tables_of(plan).whole_boxes() != size())
      throw std::invalid_argument("partita::ReductionTasks::with_plan: the plan has other boxes");
    ReductionTasks other = *this;
    other.plan_ = plan;
    return other;
  }

  // A single task, number 0, which puts the result in the reducer's View and clears those of the
  // boxes.
  std::unique_ptr<Tasks> join() const {
    const detail::JoinAndClear<Reducer> kernel{reducer_, partials_};
    return detail::single_task(label_, [kernel](const detail::Space& space, const auto& emit) {
      emit(kernel.policy(space), kernel);
    });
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

  void launch_one(const execution_space& exec, int b) const override {
    using namespace detail;
    const int entry = tables().first_entry(b);
    const Observer::Launching launching(kernel_);
    // A reduction overwrites its result, so it serves only a box that is one launch.
    if (tables().first_entry(b + 1) != entry + 1) return emit_teams(exec, b, LaunchFor{label_});
    const IntBox& box = tables().boxes[entry];
    const Policy policy = tables().strategy.policy;
    emit_box(exec, policy == Policy::mdrange && !is_one_mdrange(box) ? Policy::range : policy,
             tables().number_of(entry), box, kernel_,
             [&](const auto& indices, const auto& functor) {
               launch_reduce(label_, indices, functor, into(b));
             });
  }

  void launch_range(const execution_space& exec, int first, int end) const override {
    if (!detail::is_same_instance(exec, plan_.space())) {
      for (int b = first; b < end; ++b) launch_one(exec, b);
      return;
    }
    const int first_entry = tables().first_entry(first), end_entry = tables().first_entry(end);
    if (!tables().has_cells(first_entry, end_entry)) return;
    const detail::Observer::Launching launching(kernel_);
    const std::lock_guard one_thread(tables().launching);
    if (tables().uses_chunks()) detail::mark_for_tools("fused", label_);
    detail::reduce(label_, tables(), first_entry, end_entry, kernel_, into(first));
  }

  void append(detail::GraphNode& node, int b) const override {
    emit_teams(detail::Space(), b, detail::AppendNode{label_, node});
  }

  int count_parts(int b) const override { return detail::parts_of(tables(), b); }

  void run_parts([[maybe_unused]] int b, [[maybe_unused]] int first,
                 [[maybe_unused]] int end) const override {
    if constexpr (!detail::on_gpu) {
      detail::LanePartials<Reducer> lanes(reducer_);
      detail::for_each_part(tables(), b, first, end, [&](int number, const auto& cells) {
        detail::CellBody<Ordered>{kernel_, number}.accumulate(cells, lanes);
      });
      Value value;
      reducer_.init(value);
      lanes.join_into(value);
      detail::join_among_threads(reducer_, partials_.data() + b, value);
    }
  }

  template <class Emit>
  void emit_teams(const detail::Space& space, int b, const Emit& emit) const {
    for (int entry = tables().first_entry(b); entry < tables().first_entry(b + 1); ++entry) {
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
