// One stage of an exchange as a phase, with a task for each box whose cells it fills.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/halo/launch.hpp"

namespace partita {

template <class Fields>
class HaloPhase : public Phase {
 public:
  // The exchange and the buffer must outlive the phase. Odd steps take the second fields, if any.
  HaloPhase(std::string label, const detail::HaloExchange& exchange,
            const detail::StageTables& stage, const std::vector<Fields>& by_parity,
            detail::ExchangeBuffer& buffer)
      : label_(std::move(label)), exchange_(exchange), stage_(stage) {
    for (const Fields& fields : by_parity) launches_.push_back({exchange, fields, buffer});
    for (int view = 0; view < stage.plan->views(); ++view)
      if (!stage.plan->is_empty(view)) views_.push_back(view);
  }

  void require_tasks(int count) const override {
    if (count != static_cast<int>(views_.size()))
      throw std::logic_error(label_ + " needs a task for each box that it fills");
  }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<StageLauncher>(*this);
  }

 private:
  class StageLauncher : public Launcher {
   public:
    explicit StageLauncher(const HaloPhase& phase) : phase_(phase) {}

    // The halo's own tables may mix the boxes, so the tasks have some that list them in turn.
    void build_table() override {
      by_box_ = phase_.exchange_.tables_of(main_instance().space, *phase_.stage_.plan);
    }
    bool has_task_of_many_pieces() const override { return true; }

    void launch_task(const Instance& instance, int slot, int parity) const override {
      launch_fused(instance, slot, slot + 1, parity);
    }

    void launch_fused(const Instance& instance, int first_slot, int last_slot,
                      int parity) const override {
      const LaunchFor launch{phase_.label_};
      if (last_slot - first_slot == static_cast<int>(phase_.views_.size()))
        launch_of(parity).emit_stage(instance.space, phase_.stage_, launch);
      else
        launch_of(parity).emit_views(instance.space, by_box_, phase_.views_[first_slot],
                                     phase_.views_[last_slot - 1] + 1, launch);
    }

    void append_task(GraphNode& node, int slot, int parity) const override {
      launch_of(parity).append_view(by_box_, phase_.views_[slot], AppendNode{phase_.label_, node});
    }

    // A task of several kernels cannot be cut.
    int chunk_count(int slot) const override {
      const int view = phase_.views_[slot];
      const detail::ExchangeStage& plan = *by_box_.plan;
      const bool has_one_kernel = plan.slopes.count(view) + plan.split_cells.count(view) == 0;
      return has_one_kernel ? static_cast<int>(by_box_.regions.of_views(view, view + 1).count) : 1;
    }

    void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first,
                    [[maybe_unused]] int last, [[maybe_unused]] int parity) const override {
      if constexpr (!on_gpu) {
        if (first == last) return;
        const int view = phase_.views_[slot];
        if (last - first == chunk_count(slot))
          launch_of(parity).run_view(by_box_, view);
        else
          launch_of(parity).run_view(by_box_, view, first, last);
      }
    }

   private:
    const detail::ExchangeLaunch<Fields>& launch_of(int parity) const {
      return phase_.launches_[parity % phase_.launches_.size()];
    }

    const HaloPhase& phase_;
    detail::StageTables by_box_;
  };

  std::string label_;
  const detail::HaloExchange& exchange_;
  const detail::StageTables& stage_;
  std::vector<detail::ExchangeLaunch<Fields>> launches_;
  std::vector<int> views_;  // of the tasks
};

}  // namespace partita
