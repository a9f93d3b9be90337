// A kernel for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/backend/graph_node.hpp"
#include "partita/launch/loop.hpp"
#include "partita/launch/task_range.hpp"
#include "partita/pack/captures.hpp"
#include "partita/plan.hpp"

namespace partita {
namespace detail {

// The plan's entries for boxes [first, end).
struct EntryRange {
  EntryRange(const PlanTables& plan, int first_box, int end_box) {
    require_range("boxes", first_box, end_box, plan.whole_boxes());
    first = plan.first_entry(first_box);
    end = plan.first_entry(end_box);
  }

  int first;
  int end;
};

inline int parts_of(const PlanTables& plan, int b) {
  const auto [first, end] = EntryRange(plan, b, b + 1);
  return plan.uses_chunks() ? static_cast<int>(plan.chunks.of_pieces(first, end).count)
                            : end - first;
}

// On a host, calls visit(number, block) for parts [first, end) of box b.
template <class Visit>
void for_each_part(const PlanTables& plan, int b, int first, int end, const Visit& visit) {
  static_assert(!on_gpu || sizeof(Visit) == 0, "a GPU's tasks must be launched");
  require_range("parts", first, end, parts_of(plan, b));
  const int first_entry = plan.first_entry(b);
  for (int part = first; part < end; ++part) {
    if (plan.uses_chunks()) {
      const Chunk chunk = plan.chunks.of_pieces(first_entry, plan.first_entry(b + 1)).chunks[part];
      plan.tilings[chunk.piece].visit(
          chunk.index, [&](const auto& cells) { visit(plan.number_of(chunk.piece), cells); });
    } else {
      const int entry = first_entry + part;
      visit(plan.number_of(entry), plan.boxes[entry].block());
    }
  }
}

}  // namespace detail

// parallel_for as a task for each of a plan's boxes. It keeps a copy of the kernel.
template <class Kernel>
class KernelTasks {
 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Plan::execution_space>;

  KernelTasks(std::string label, const Plan& plan, const Kernel& kernel)
      : label_(std::move(label)), plan_(plan), kernel_(detail::in_order_of(plan, kernel)) {
    detail::require_cell_kernel<Kernel>();
  }

  // Launches boxes [first, end) on `exec`, and does not wait. A plan's strategy chooses the
  // launches, but `instances` and `graph` count as `separate`.
  void launch(const Plan::execution_space& exec, int first, int end) const {
    const detail::EntryRange entries(tables(), first, end);
    const detail::Observer::Launching launching(kernel_);
    if (tables().uses_chunks()) detail::mark_for_tools("fused", label_);
    detail::emit_launches(exec, tables(), entries.first, entries.end, kernel_,
                          detail::LaunchFor{label_});
  }
  void launch(const Plan::execution_space& exec, int b) const { launch(exec, b, b + 1); }

  // Adds box b's task to a Kokkos graph, after `node`.
  Node then(const Node& node, int b) const {
    detail::GraphNode last{node};
    const detail::EntryRange entries(tables(), b, b + 1);
    detail::emit_each_box(detail::Space(), tables(), entries.first, entries.end, kernel_,
                          detail::AppendNode{label_, last});
    return last.ref;
  }

  // With a host backend, box b's task is also so many parts, which any threads may run at once.
  int parts(int b) const { return detail::parts_of(tables(), b); }

  // Runs parts [first, end) of box b on the calling thread.
  void run(int b, int first, int end) const {
    detail::for_each_part(tables(), b, first, end, [&](int number, const auto& cells) {
      detail::CellBody<detail::InLoopOrder<Kernel>>{kernel_, number}(cells);
    });
  }

  // The `team` size or the `tile` that Kokkos chooses, where the strategy leaves that to it.
  auto shape() const { return detail::chosen_shape(tables(), kernel_); }

 private:
  const detail::PlanTables& tables() const { return detail::tables_of(plan_); }

  std::string label_;
  Plan plan_;
  detail::InLoopOrder<Kernel> kernel_;
};

}  // namespace partita
