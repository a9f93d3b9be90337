#include "miniapp/measure/contenders.hpp"

namespace partita {

Contenders::Contenders(const Comparison& comparison, const std::vector<const Result*>& results) {
  const auto fastest_of = [&](KernelKind kernel, const ResultFilter& wanted) {
    return fastest(results, [&](const Result& one) {
      return (one.is_strategy() || one.kind == Result::Kind::box_loop) && one.kernel == kernel &&
             wanted(one);
    });
  };
  const auto is_fused = [](const Result& one) { return one.pattern == Pattern::fused; };
  const auto is_usual = [](const Result& one) {
    return one.kind == Result::Kind::box_loop || one.pattern == Pattern::separate ||
           (one.pattern && is_usual_single_launch(*one.pattern));
  };
  const bool has_lambda = fastest_of(KernelKind::lambda, &Result::is_strategy) != nullptr;
  const KernelKind kernel = has_lambda ? KernelKind::lambda : KernelKind::tuned;

  separate = fastest_of(kernel, [](const Result& one) { return one.pattern == Pattern::separate; });
  usual = fastest_of(kernel, is_usual);
  own = fastest_of(KernelKind::lambda, [&](const Result& one) {
    const std::optional<OwnPattern>& code = comparison.own_pattern;
    return code && one.pattern == code->launch.pattern && one.policy == code->launch.policy;
  });
  fused = fastest_of(kernel, is_fused);
  if (has_lambda)
    (comparison.workload->recipe.chain == KernelKind::tuned ? chain : hand_tuned) =
        fastest_of(KernelKind::tuned, is_fused);

  const bool chain_gains =
      chain != nullptr && (fused == nullptr || clearly_faster(chain->samples, fused->samples));
  library = chain_gains ? chain : fused;
  scheduled = fastest_of(chain_gains ? KernelKind::tuned : kernel,
                         [&](const Result& one) { return !is_usual(one) && !is_fused(one); });
}

bool is_in_library(const Result& result) { return result.pattern.has_value(); }

double printed_gain(const Result& over, const Result& result) {
  return over.seconds().median / result.seconds().median;
}

}  // namespace partita
