// A phase whose kernel is a chain, with a task for each box.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/chain.hpp"
#include "partita/chain_tasks.hpp"

namespace partita {

template <class Chain>
class ChainPhase : public Phase {
 public:
  // Earlier phases make the exchange of any gather.
  ChainPhase(const std::string& name, const Plan& cells, int dimensions, const Chain& chain)
      : label_("partita::" + name), cells_(cells), dimensions_(dimensions), chain_(chain) {}

  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override {
    return std::make_unique<ChainLauncher>(*this, choice.shape.cells);
  }

 private:
  class ChainLauncher : public Launcher {
   public:
    // A thread marches through `cells` planes.
    ChainLauncher(const ChainPhase& phase, int cells)
        : phase_(phase), cells_(cells), chain_(phase.chain_) {
      chain_.shape.tile[march_axis()] = cells;
    }

    // On a new plan, which has no tables yet.
    void build_table() override {
      tasks_ =
          std::make_unique<ChainTasks<Chain>>(phase_.label_, phase_.cells_.with_strategy("fused"),
                                              chain_, ExchangeOfTasks::made_before);
    }
    bool has_task_of_many_pieces() const override { return true; }

    void launch_task(const Instance& instance, int slot, int /*parity*/) const override {
      tasks_->launch(instance.space, slot);
    }

    void launch_fused(const Instance& instance, int first_slot, int last_slot,
                      int /*parity*/) const override {
      tasks_->launch(instance.space, first_slot, last_slot);
    }

    void append_task(GraphNode& node, int slot, int /*parity*/) const override {
      node.ref = tasks_->then(node.ref, slot);
    }

    int chunk_count(int slot) const override { return tasks_->parts(slot); }

    void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first,
                    [[maybe_unused]] int last, int /*parity*/) const override {
      if constexpr (!on_gpu) tasks_->run(slot, first, last);
    }

    UsedShape shape(bool /*fused*/) const override {
      const TileShape chosen = tasks_ ? tasks_->shape() : TileShape{};
      UsedShape used;
      used.cells = cells_ > 0 ? cells_ : chosen.tile[march_axis()];
      if (chosen.slab > 0)
        used.chosen_tile.assign(chosen.tile.begin(), chosen.tile.begin() + phase_.dimensions_);
      return used;
    }

   private:
    int march_axis() const { return phase_.dimensions_ == 3 ? 2 : 1; }

    const ChainPhase& phase_;
    int cells_;
    Chain chain_;
    std::unique_ptr<ChainTasks<Chain>> tasks_;
  };

  std::string label_;
  Plan cells_;
  int dimensions_;
  Chain chain_;
};

}  // namespace partita
