// A phase of one task, which is a few of the library's launches over ranges.
#pragma once

#include <functional>

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"

namespace partita {

// emit_all(space, emit) gives the launches.
template <class EmitAll>
class EmittedPhase : public Phase {
 public:
  EmittedPhase(std::string label, const EmitAll& emit_all)
      : label_(std::move(label)), emit_all_(emit_all) {}

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<Emitter>(*this);
  }

 private:
  class Emitter : public OneTaskLauncher {
   public:
    explicit Emitter(const EmittedPhase& phase) : phase_(phase) {}

    void launch_task(const Instance& instance, int /*slot*/, int /*parity*/) const override {
      phase_.emit_all_(instance.space, LaunchFor{phase_.label_});
    }

    void run_chunks(int /*slot*/, int /*first*/, int /*last*/, int /*parity*/) const override {
      if constexpr (!on_gpu)
        phase_.emit_all_(main_instance().space, [](const auto& range, const auto& kernel) {
          for (auto index = range.begin(); index < range.end(); ++index) kernel(index);
        });
    }

    // What a host's launch deals its chunks with does not outlive the launch.
    void append_task(GraphNode& node, int /*slot*/, int /*parity*/) const override {
      const AppendNode append{phase_.label_, node};
      if constexpr (on_gpu)
        phase_.emit_all_(Space(), append);
      else
        append(Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(Space(), 0, 1),
               std::function([this](int) { run_chunks(0, 0, 1, 0); }));
    }

   private:
    const EmittedPhase& phase_;
  };

  std::string label_;
  EmitAll emit_all_;
};

}  // namespace partita
