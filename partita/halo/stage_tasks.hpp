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

template <class Fields>
class StageTasks final : public Tasks {
 public:
  // The halo's own tables may mix the boxes, so the tasks have some that list them in turn.
  StageTasks(std::string label, const std::shared_ptr<const ExchangeState>& state,
             const Fields& fields, const StageTables& whole)
      : Tasks(whole.plan->views()),
        label_(std::move(label)),
        state_(state),
        launch_{state->exchange, fields, state->buffer},
        whole_(whole),
        by_box_(state->exchange.tables_of(state->halo->space, *whole.plan)) {
    while (first_busy_ < end_busy_ && whole.plan->is_empty(first_busy_)) ++first_busy_;
    while (first_busy_ < end_busy_ && whole.plan->is_empty(end_busy_ - 1)) --end_busy_;
  }

 private:
  void launch_range(const Space& space, int first, int end) const override {
    if (first <= first_busy_ && end >= end_busy_)
      launch_.emit_stage(space, whole_, LaunchFor{label_});
    else
      launch_.emit_views(space, by_box_, first, end, LaunchFor{label_});
  }

  void append(GraphNode& node, int b) const override {
    launch_.append_view(by_box_, b, AppendNode{label_, node});
  }

  // A task of several kernels cannot be cut.
  int count_parts(int b) const override {
    const ExchangeStage& plan = *by_box_.plan;
    const bool has_one_kernel = plan.slopes.count(b) + plan.split_cells.count(b) == 0;
    return has_one_kernel ? static_cast<int>(by_box_.regions.of_views(b, b + 1).count) : 1;
  }

  void run_parts([[maybe_unused]] int b, [[maybe_unused]] int first,
                 [[maybe_unused]] int end) const override {
    if constexpr (!on_gpu) {
      if (end - first == count_parts(b))
        launch_.run_view(by_box_, b);
      else
        launch_.run_view(by_box_, b, first, end);
    }
  }

  std::string label_;
  std::shared_ptr<const ExchangeState> state_;
  ExchangeLaunch<Fields> launch_;
  const StageTables& whole_;
  StageTables by_box_;
  int first_busy_ = 0;
  int end_busy_ = size();
};

}  // namespace partita::detail
