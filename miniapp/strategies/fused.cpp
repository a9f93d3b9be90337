// One launch for each phase, or for each batch of its tasks. The library deals the work.
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class Fused : public Strategy {
 public:
  Fused(const Job& job, int batch, bool in_space) : job_(job), batch_(batch) {
    for (const auto& [first, last] : job.graph.phase_ranges())
      for (int task = first; task < last; task += batch)
        batches_.push_back({job.graph.tasks[task], std::min(batch, last - task)});
    if (in_space) in_space_ = job.launchers.fuse_in_space();
  }

  void run(int first, int last) override {
    for (int step = first; step < last; ++step)
      for (const Batch& batch : batches_) launch(batch, step);
  }

  Description describe() const override {
    Description description{static_cast<std::int64_t>(batches_.size())};
    if (batch_ != FusedOptions::whole_phase)
      description.facts.emplace_back("batch", std::int64_t{batch_});
    if (!in_space_.empty()) description.facts.emplace_back("order", std::string("space"));
    return description;
  }

 private:
  struct Batch {
    Task first;
    int tasks;
  };

  void launch(const Batch& batch, int step) const {
    if (in_space_.empty() || !in_space_[batch.first.phase])
      return job_.launchers.launch_fused(batch.first, batch.tasks, step);
    job_.launchers.traced(main_instance(), {0, batch.first, batch.tasks},
                          [&] { in_space_[batch.first.phase](main_instance(), step % 2); });
  }

  const Job& job_;
  int batch_;
  std::vector<Batch> batches_;
  std::vector<PhaseLaunch> in_space_;  // by phase
};

}  // namespace

StrategyRecipe fused_recipe(const FusedOptions& options) {
  StrategyRecipe recipe{Tables::all, {}, Pattern::fused};
  for (const FusedOptions::Order order : options.orders)
    recipe.candidates.push_back(factory<Fused>(options.batch, order == FusedOptions::Order::space));
  return recipe;
}

StrategyRecipe pattern_recipe(Pattern pattern, int batch) {
  StrategyRecipe recipe = fused_recipe({batch});
  recipe.pattern = pattern;
  return recipe;
}

}  // namespace partita
