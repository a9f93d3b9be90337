// One launch for each phase, or for each batch of its tasks. launch/kernels.hpp deals the work.
#include "miniapp/strategies/strategy.hpp"

namespace partita {
namespace {

constexpr int whole_phase = limits::partitions;

class Fused : public Strategy {
 public:
  Fused(const Job& job, int batch) : job_(job), batch_(batch) {
    for (const auto& [first, last] : job.graph.phase_ranges())
      for (int task = first; task < last; task += batch)
        batches_.push_back({job.graph.tasks[task], std::min(batch, last - task)});
  }

  void run(int first, int last) override {
    for (int step = first; step < last; ++step)
      for (const Batch& batch : batches_)
        job_.launchers.launch_fused(batch.first, batch.tasks, step);
  }

  Description describe() const override {
    return {static_cast<std::int64_t>(batches_.size()),
            batch_ == whole_phase ? Facts{} : Facts{{"batch", std::int64_t{batch_}}}};
  }

 private:
  struct Batch {
    Task first;
    int tasks;
  };

  const Job& job_;
  int batch_;
  std::vector<Batch> batches_;
};

}  // namespace

StrategyRecipe fused_recipe(Options& options) {
  const Setting batch = options.get("batch", Node::of(std::string("all")));
  return {Tables::all,
          {factory<Fused>(batch.is("all") ? whole_phase
                                          : static_cast<int>(batch.whole(1, limits::partitions)))}};
}

}  // namespace partita
