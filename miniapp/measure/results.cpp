#include "miniapp/measure/results.hpp"

namespace partita {

bool Result::is_faster_than(const Result& other) const {
  return paired_speedup(other.samples, samples).median > 1;
}

std::vector<const Result*> Comparison::all() const {
  std::vector<const Result*> found;
  for (const auto* list : {&results, &references})
    for (const Result& result : *list) found.push_back(&result);
  return found;
}

const Result* Comparison::find(const std::string& id) const {
  for (const Result* result : all())
    if (result->id == id) return result;
  return nullptr;
}

const Result* Comparison::baseline(KernelKind kernel) const {
  return fastest(results, [&](const Result& result) {
    return result.kernel == kernel && result.pattern == Pattern::separate;
  });
}

const Result* Comparison::baseline() const {
  const Result* of_lambda = baseline(KernelKind::lambda);
  return of_lambda != nullptr ? of_lambda : baseline(KernelKind::tuned);
}

const Result* Comparison::empty_launch() const {
  return fastest(references,
                 [](const Result& result) { return result.kind == Result::Kind::empty_launch; });
}

bool Comparison::any_wrong() const {
  const std::vector<const Result*> own = all();
  return std::any_of(own.begin(), own.end(), std::mem_fn(&Result::wrong)) ||
         std::any_of(levels.begin(), levels.end(), std::mem_fn(&Comparison::any_wrong));
}

bool Comparison::any_failed() const {
  return std::any_of(skipped.begin(), skipped.end(), std::mem_fn(&Skipped::failed)) ||
         std::any_of(levels.begin(), levels.end(), std::mem_fn(&Comparison::any_failed));
}

const Result* fastest(const std::vector<const Result*>& results, const ResultFilter& wanted) {
  const Result* best = nullptr;
  for (const Result* result : results)
    if (result->timed() && wanted(*result) && (best == nullptr || result->is_faster_than(*best)))
      best = result;
  return best;
}

const Result* fastest(const std::vector<Result>& results, const ResultFilter& wanted) {
  std::vector<const Result*> all;
  all.reserve(results.size());
  for (const Result& result : results) all.push_back(&result);
  return fastest(all, wanted);
}

}  // namespace partita
