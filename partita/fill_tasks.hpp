// A fill for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include <set>

#include "partita/backend/graph_node.hpp"
#include "partita/halo.hpp"
#include "partita/launch/task_range.hpp"

namespace partita {

// Halo::fill as a task for each box, which reads its neighbours' cells and writes its own ghost
// cells. Tasks of different boxes may run at once. It keeps the halo and the packs alive.
template <class... Fields>
class FillTasks {
 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Halo::execution_space>;

  // Throws as Halo::fill does.
  explicit FillTasks(const Halo& halo, const Fields&... fields)
      : FillTasks(detail::halo_state(halo), checked(*detail::halo_state(halo), fields...)) {}
  FillTasks(const FillTasks&) = delete;
  FillTasks& operator=(const FillTasks&) = delete;

  // The boxes of this rank that box b's task reads.
  std::set<int> sources(int b) const {
    require_boxes(b, b + 1);
    std::set<int> found;
    plan().for_each_read(plan().local, b, [&](int block, double /*cells*/) {
      if (block >= 0) found.insert(block);
    });
    return found;
  }

  // The tasks of boxes [first, end) together. It does not wait.
  void launch(const Halo::execution_space& exec, int first, int end) const {
    require_boxes(first, end);
    exchange_.emit_views(exec, by_box_, first, end, detail::LaunchFor{detail::halo_fill_label});
  }
  void launch(const Halo::execution_space& exec, int b) const { launch(exec, b, b + 1); }

  // Adds box b's task to a Kokkos graph, after `node`. This object must outlive the graph.
  Node then(const Node& node, int b) const {
    require_boxes(b, b + 1);
    detail::GraphNode last{node};
    exchange_.append_view(by_box_, b, detail::AppendNode{detail::halo_fill_label, last});
    return last.ref;
  }

  // With a host backend, runs it on the calling thread.
  void run(int b) const {
    static_assert(!detail::on_gpu || sizeof...(Fields) == 0, "a GPU's tasks must be launched");
    require_boxes(b, b + 1);
    exchange_.run_view(by_box_, b);
  }

  // With several ranks, these two stand around all the tasks, on the halo's own instance. begin()
  // sends, and end() fills the ghost cells that the tasks have left.
  void begin() const {
    halo_->in_turn([&] {
      halo_->require_ended();
      exchange_.send(halo_->space);
      halo_->leave_for_end(
          [exchange = exchange_, kept = buffer_, &space = halo_->space] { exchange.end(space); });
    });
  }
  void end() const {
    halo_->in_turn([&] { halo_->end(); });
  }
  bool waits_for_end(int b) const {
    require_boxes(b, b + 1);
    return !plan().unpack.is_empty(b);
  }

 private:
  using Checked = decltype(detail::checked_fields(std::declval<detail::FieldCheck>(),
                                                  std::declval<Fields>()...));

  FillTasks(const std::shared_ptr<detail::HaloState>& halo, const Checked& fields)
      : halo_(halo),
        buffer_(std::make_shared<detail::ExchangeBuffer>(
            halo->space, halo->ghosts(), fields.contents.bytes_per_cell, halo->ranks)),
        exchange_{halo->ghosts(), fields, *buffer_},
        by_box_(halo->ghosts().tables_of(halo->space, plan().local)) {
    detail::fence(halo->space);  // so that any instance may use the tables
  }

  static Checked checked(detail::HaloState& halo, const Fields&... fields) {
    return halo.in_turn([&] { return detail::checked_fields(halo.check_for_fill(), fields...); });
  }

  void require_boxes(int first, int end) const {
    detail::require_range("boxes", first, end, plan().local.views());
  }

  const detail::ExchangePlan& plan() const { return halo_->ghosts().plan; }

  std::shared_ptr<detail::HaloState> halo_;
  std::shared_ptr<detail::ExchangeBuffer> buffer_;
  detail::ExchangeLaunch<Checked> exchange_;
  detail::StageTables by_box_;
};

}  // namespace partita
