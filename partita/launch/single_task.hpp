// A few launches as one task, which serves all boxes.
#pragma once

#include <functional>
#include <memory>

#include "partita/launch/patterns.hpp"
#include "partita/tasks.hpp"

namespace partita::detail {

// emit_all(space, emit) gives the launches. On a host they must be over ranges.
template <class EmitAll>
class SingleTask final : public Tasks {
 public:
  SingleTask(std::string label, const EmitAll& emit_all)
      : Tasks(1), label_(std::move(label)), emit_all_(emit_all) {}

 private:
  void launch_range(const Space& space, int first, int end) const override {
    if (first < end) emit_all_(space, LaunchFor{label_});
  }

  // What a host's launch deals its chunks with does not outlive the launch.
  void append(GraphNode& node, int /*b*/) const override {
    const AppendNode append{label_, node};
    if constexpr (on_gpu)
      emit_all_(Space(), append);
    else
      append(IntRange(Space(), 0, 1), std::function([own = emit_all_](int) { run_here(own); }));
  }

  int count_parts(int /*b*/) const override { return 1; }

  void run_parts(int /*b*/, int /*first*/, int /*end*/) const override { run_here(emit_all_); }

  static void run_here([[maybe_unused]] const EmitAll& emit_all) {
    if constexpr (!on_gpu)
      emit_all(Space(), [](const auto& range, const auto& kernel) {
        for (auto index = range.begin(); index < range.end(); ++index) kernel(index);
      });
  }

  std::string label_;
  EmitAll emit_all_;
};

template <class EmitAll>
std::unique_ptr<Tasks> single_task(const std::string& label, const EmitAll& emit_all) {
  return std::make_unique<SingleTask<EmitAll>>(label, emit_all);
}

}  // namespace partita::detail
