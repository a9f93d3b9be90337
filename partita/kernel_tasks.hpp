// A kernel for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/launch/loop.hpp"
#include "partita/pack/captures.hpp"
#include "partita/plan.hpp"
#include "partita/tasks.hpp"

namespace partita {
namespace detail {

inline int parts_of(const PlanTables& plan, int b) {
  const int first = plan.first_entry(b), end = plan.first_entry(b + 1);
  return plan.uses_chunks() ? static_cast<int>(plan.chunks.of_pieces(first, end).count)
                            : end - first;
}

// On a host, calls visit(number, block) for parts [first, end) of box b.
template <class Visit>
void for_each_part(const PlanTables& plan, int b, int first, int end, const Visit& visit) {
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

// parallel_for as a task for each of a plan's boxes. It keeps a copy of the kernel. The plan's
// strategy chooses the launches, but `instances` and `graph` count as `separate`.
template <class Kernel>
class KernelTasks final : public Tasks {
 public:
  KernelTasks(std::string label, const Plan& plan, const Kernel& kernel)
      : Tasks(detail::tables_of(plan).whole_boxes()),
        label_(std::move(label)),
        plan_(plan),
        kernel_(detail::in_order_of(plan, kernel)) {
    detail::require_cell_kernel<Kernel>();
  }

  Shape shape() const override { return detail::chosen_shape(tables(), kernel_); }

 private:
  const detail::PlanTables& tables() const { return detail::tables_of(plan_); }

  void launch_range(const execution_space& exec, int first, int end) const override {
    const detail::Observer::Launching launching(kernel_);
    if (tables().uses_chunks()) detail::mark_for_tools("fused", label_);
    detail::emit_launches(exec, tables(), tables().first_entry(first), tables().first_entry(end),
                          kernel_, detail::LaunchFor{label_});
  }

  void append(detail::GraphNode& node, int b) const override {
    detail::emit_each_box(detail::Space(), tables(), tables().first_entry(b),
                          tables().first_entry(b + 1), kernel_, detail::AppendNode{label_, node});
  }

  int count_parts(int b) const override { return detail::parts_of(tables(), b); }

  void run_parts([[maybe_unused]] int b, [[maybe_unused]] int first,
                 [[maybe_unused]] int end) const override {
    if constexpr (!detail::on_gpu)
      detail::for_each_part(tables(), b, first, end, [&](int number, const auto& cells) {
        detail::CellBody<detail::InLoopOrder<Kernel>>{kernel_, number}(cells);
      });
  }

  std::string label_;
  Plan plan_;
  detail::InLoopOrder<Kernel> kernel_;
};

}  // namespace partita
