#include "miniapp/measure/line_up.hpp"

namespace partita {
namespace {

int importance_rank(const std::optional<Pattern>& pattern) {
  if (pattern == Pattern::fused) return 0;
  if (pattern == Pattern::separate) return 1;
  return !pattern || is_usual_single_launch(*pattern) ? 2 : 3;
}

}  // namespace

std::vector<VariantChoice> line_up(const Case& run, const WorkloadChoice& workload,
                                   const std::vector<KernelKind>& kernels) {
  std::multimap<std::pair<int, int>, VariantChoice> ranked;
  for (const KernelKind kernel : kernels) {
    std::map<std::string, int> earlier;  // of each strategy
    for (const StrategyChoice& strategy : run.strategies) {
      if (strategy.only_kernel.value_or(kernel) != kernel) continue;
      const std::optional<Pattern>& pattern = strategy.recipe.pattern;
      // A usual single launch takes only a plain lambda. Of two kernels, only one is listed for it,
      // so that the report does not show the other as skipped.
      const KernelKind left_out =
          workload.recipe.chain == KernelKind::lambda ? KernelKind::lambda : KernelKind::tuned;
      if (kernel == left_out && kernels.size() > 1 && pattern && is_usual_single_launch(*pattern))
        continue;
      for (const Policy policy : policies_for(run, workload, strategy, kernel))
        for (const LaunchShape& shape :
             workload.sweep.distinct(strategy.has_instances(), kernel, policy))
          ranked.emplace(std::pair(earlier[strategy.name]++, importance_rank(pattern)),
                         VariantChoice{&strategy, kernel, policy, shape, ranked.size()});
    }
  }
  std::vector<VariantChoice> choices;
  choices.reserve(ranked.size());
  for (const auto& entry : ranked) choices.push_back(entry.second);
  return choices;
}

}  // namespace partita
