// One stage of an exchange, as a task for each box whose cells it fills.
#pragma once

#include "partita/halo/launch.hpp"
#include "partita/halo/state.hpp"
#include "partita/tasks.hpp"

namespace partita::detail {

// What the stages of one exchange share.
struct ExchangeState {
  std::shared_ptr<HaloState> halo;
  const HaloExchange& exchange;
  const StageTables& local;
  std::string label;  // of the local stage
  Contents contents;
  ExchangeBuffer& buffer;
  std::unique_ptr<ExchangeBuffer> own_buffer;  // null if that one is the halo's
};

// The halo's own tables may mix the boxes, so the tasks have some that list them in turn.
class StageTablesByBox {
 public:
  // It takes those of `other`, if that is this stage of the same exchange.
  StageTablesByBox(const ExchangeState& state, const StageTables& whole, const Tasks* other) {
    const auto* const same = dynamic_cast<const StageTablesByBox*>(other);
    by_box_ = same != nullptr && same->by_box_->plan == whole.plan
                  ? same->by_box_
                  : std::make_shared<const StageTables>(
                        state.exchange.tables_of(state.halo->space, *whole.plan));
  }

  const StageTables& by_box() const { return *by_box_; }

 private:
  std::shared_ptr<const StageTables> by_box_;
};

template <class Fields>
class StageTasks final : public Tasks, public StageTablesByBox {
 public:
  StageTasks(std::string label, const std::shared_ptr<const ExchangeState>& state,
             const Fields& fields, const StageTables& whole, const Tasks* other)
      : Tasks(whole.plan->views()),
        StageTablesByBox(*state, whole, other),
        label_(std::move(label)),
        state_(state),
        launch_{state->exchange, fields, state->buffer},
        whole_(whole) {
    while (first_busy_ < end_busy_ && whole.plan->is_empty(first_busy_)) ++first_busy_;
    while (first_busy_ < end_busy_ && whole.plan->is_empty(end_busy_ - 1)) --end_busy_;
  }

 private:
  void launch_range(const Space& space, int first, int end) const override {
    if (first <= first_busy_ && end >= end_busy_)
      launch_.emit_stage(space, whole_, LaunchFor{label_});
    else
      launch_.emit_views(space, by_box(), first, end, LaunchFor{label_});
  }

  void append(GraphNode& node, int b) const override {
    launch_.append_view(by_box(), b, AppendNode{label_, node});
  }

  // A task of several kernels cannot be cut.
  int count_parts(int b) const override {
    const ExchangeStage& plan = *by_box().plan;
    const bool has_one_kernel = plan.slopes.count(b) + plan.split_cells.count(b) == 0;
    return has_one_kernel ? static_cast<int>(by_box().regions.of_views(b, b + 1).count) : 1;
  }

  void run_parts([[maybe_unused]] int b, [[maybe_unused]] int first,
                 [[maybe_unused]] int end) const override {
    if constexpr (!on_gpu) {
      if (end - first == count_parts(b))
        launch_.run_view(by_box(), b);
      else
        launch_.run_view(by_box(), b, first, end);
    }
  }

  std::string label_;
  std::shared_ptr<const ExchangeState> state_;
  ExchangeLaunch<Fields> launch_;
  const StageTables& whole_;
  int first_busy_ = 0;
  int end_busy_ = size();
};

}  // namespace partita::detail
