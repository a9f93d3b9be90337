// One launch for each task, in program order on one instance.
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class Separate : public Strategy {
 public:
  Separate(const Job& job, bool fence_each) : job_(job), fence_each_(fence_each) {}

  void run(int first, int last) override {
    const Instance& instance = main_instance();
    for (int step = first; step < last; ++step) {
      for (const Task& task : job_.graph.tasks) {
        job_.launchers.launch(instance, 0, task, step);
        if (fence_each_) fence(instance);
      }
    }
  }

  Description describe() const override {
    return {job_.graph.size(), fence_each_ ? Facts{{"fence", std::string("launch")}} : Facts{}};
  }

 private:
  const Job& job_;
  bool fence_each_;
};

}  // namespace

StrategyRecipe separate_recipe(const SeparateOptions& options) {
  return {Tables::where_needed, {factory<Separate>(options.fence_each)}, Pattern::separate};
}

}  // namespace partita
