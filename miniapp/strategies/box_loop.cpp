#include "miniapp/backend/host_loops.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class BoxLoop : public Strategy {
 public:
  BoxLoop(const Job& job, Dealing dealing)
      : job_(job), dealing_(dealing), phases_(job.graph.phase_ranges()) {}

  void run(int first, int last) override {
    for (int step = first; step < last; ++step)
      for (const auto& [first_task, last_task] : phases_)
        run_phase(first_task, last_task - first_task, step);
  }

  Description describe() const override {
    return {static_cast<std::int64_t>(phases_.size()),
            {{"schedule", std::string(dealing_ == Dealing::in_blocks ? "static" : "dynamic")}}};
  }

 private:
  void run_phase(int first, int count, int step) const {
    static const std::string label = "partita::box loop";
    const Task* tasks = &job_.graph.tasks[first];
    if (tasks->partition == no_partition)
      return job_.launchers.launch(main_instance(), 0, *tasks, step);
    const auto run_box = [&](int n) {
      job_.launchers.run_chunks(0, tasks[n], 0, job_.launchers.chunk_count(tasks[n]), step);
    };
    host_for(label, count, dealing_, std::cref(run_box));
  }

  const Job& job_;
  Dealing dealing_;
  std::vector<std::pair<int, int>> phases_;
};

}  // namespace

StrategyRecipe box_loop_recipe(bool is_plain_lambda) {
  if (is_plain_lambda) return pattern_recipe(Pattern::box_loop);
  return {Tables::all,
          {factory<BoxLoop>(Dealing::in_blocks), factory<BoxLoop>(Dealing::on_demand)}};
}

}  // namespace partita
