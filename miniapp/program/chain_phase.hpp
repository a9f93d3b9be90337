// A phase whose kernel is a chain, with a task for each box.
#pragma once

#include "miniapp/fields/mesh.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/chain.hpp"
#include "partita/chain_tasks.hpp"

namespace partita {

template <class Chain>
class ChainPhase : public Phase {
 public:
  // Earlier phases make the exchange of any gather. Odd steps take the second chain, if any.
  ChainPhase(const std::string& name, KernelKind kernel, const Plan& cells, int dimensions,
             std::vector<Chain> by_parity)
      : label_("partita::" + name),
        kernel_(kernel),
        cells_(cells),
        dimensions_(dimensions),
        chains_(std::move(by_parity)) {}

  KernelKind kernel() const override { return kernel_; }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override {
    return std::make_unique<ChainLauncher>(*this, choice.shape.cells);
  }

 private:
  class ChainLauncher : public Launcher {
   public:
    // A thread marches through `cells` planes.
    ChainLauncher(const ChainPhase& phase, int cells) : phase_(phase), cells_(cells) {}

    // On a new plan, which has no tables yet.
    void build_table() override {
      const Plan plan = phase_.cells_.with_strategy("fused");
      tasks_.clear();
      for (Chain chain : phase_.chains_) {
        chain.shape.tile[march_axis()] = cells_;
        tasks_.push_back(std::make_unique<ChainTasks<Chain>>(phase_.label_, plan, chain,
                                                             detail::ExchangeOfTasks::made_before));
      }
    }
    bool has_task_of_many_pieces() const override { return true; }

    void launch_task(const Instance& instance, int slot, int parity) const override {
      tasks(parity).launch(instance.space, slot);
    }

    void launch_fused(const Instance& instance, int first_slot, int last_slot,
                      int parity) const override {
      tasks(parity).launch(instance.space, first_slot, last_slot);
    }

    void append_task(GraphNode& node, int slot, int parity) const override {
      node.ref = tasks(parity).then(node.ref, slot);
    }

    int chunk_count(int slot) const override { return tasks(0).parts(slot); }

    void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first,
                    [[maybe_unused]] int last, [[maybe_unused]] int parity) const override {
      if constexpr (!on_gpu) tasks(parity).run(slot, first, last);
    }

    UsedShape shape(bool /*fused*/) const override {
      const TileShape chosen = tasks_.empty() ? TileShape{} : tasks(0).shape();
      UsedShape used;
      used.cells = cells_ > 0 ? cells_ : chosen.tile[march_axis()];
      if (chosen.slab > 0)
        used.chosen_tile.assign(chosen.tile.begin(), chosen.tile.begin() + phase_.dimensions_);
      return used;
    }

   private:
    int march_axis() const { return phase_.dimensions_ == 3 ? 2 : 1; }
    ChainTasks<Chain>& tasks(int parity) const { return *tasks_[parity % tasks_.size()]; }

    const ChainPhase& phase_;
    int cells_;
    std::vector<std::unique_ptr<ChainTasks<Chain>>> tasks_;
  };

  std::string label_;
  KernelKind kernel_;
  Plan cells_;
  int dimensions_;
  std::vector<Chain> chains_;
};

// Appends a phase over the cells of the mesh's halo that has no corners.
template <class Chain>
void add_chain_phase(Program& program, const std::string& name, Mesh& mesh,
                     std::vector<Chain> by_parity) {
  program.phases.push_back(std::make_shared<ChainPhase<Chain>>(
      name, program.kernel, mesh.halo(/*corners=*/false).cells(), mesh.layout().dimensions(),
      std::move(by_parity)));
}

}  // namespace partita
