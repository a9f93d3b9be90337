#include "miniapp/measure/case_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/measure/comparison.hpp"
#include "miniapp/measure/interruption.hpp"

namespace partita {
namespace {

// AMR codes subcycle, so each level is launched on its own and may have its own winner.
std::vector<int> levels_to_compare(const Case& run, const WorkloadChoice& choice) {
  std::vector<int> levels;
  if (!run.measure.levels || !choice.recipe.verdict_for_each_level) return levels;
  for (int level = 0; level < run.layout.level_count(); ++level) {
    const std::int64_t boxes = run.all_boxes().levels()[level].boxes;
    if (boxes > 0 && boxes < run.all_boxes().size()) levels.push_back(level);
  }
  return levels;
}

void compare_levels(const Case& run, Comparison& whole, const Budget& budget,
                    const Progress& progress) {
  const std::vector<int> levels = levels_to_compare(run, *whole.workload);
  std::vector<int> left_out;
  for (std::size_t n = 0; n < levels.size(); ++n) {
    const double share_of_cells = static_cast<double>(run.all_boxes().levels()[levels[n]].cells) /
                                  static_cast<double>(run.all_boxes().cells());
    if (budget.left() < share_of_cells * whole.least_seconds) {
      left_out.push_back(levels[n]);
      continue;
    }
    Comparison& part = whole.levels.emplace_back();
    part.workload = whole.workload;
    part.level = levels[n];
    compare_on(run, run.layout.only_level(levels[n]), part,
               budget.share(1.0 / static_cast<double>(levels.size() - n)), progress);
  }
  if (!left_out.empty())
    whole.left_out.push_back(fmt::format("the verdict for level {}", fmt::join(left_out, ", ")));
}

void compare_workload(const Case& run, Outcome& outcome, const Budget& budget,
                      const Progress& progress) {
  Comparison& whole = outcome.comparisons.back();
  const bool has_levels = !levels_to_compare(run, *whole.workload).empty();
  {
    const std::unique_ptr<Workload> workload =
        compare_on(run, run.layout, whole, budget.share(has_levels ? 0.7 : 1), progress);
    try {
      if (workload && !whole.any_wrong()) workload->write_outputs();
    } catch (const InputError& error) {
      outcome.unwritten.emplace_back(error.what());
    }
  }
  if (!whole.results.empty()) compare_levels(run, whole, budget, progress);
}

// One with a halo has several phases, and an oracle that takes long.
double weight_of(const WorkloadChoice& choice) { return choice.recipe.outline ? 3 : 1; }

}  // namespace

Outcome run_case(const Case& run, const Budget& budget, const Progress& progress) {
  Outcome outcome;
  double weight_left = 0;
  for (const WorkloadChoice& choice : run.workloads) weight_left += weight_of(choice);
  try {
    for (const WorkloadChoice& choice : run.workloads) {
      Comparison& comparison = outcome.comparisons.emplace_back();
      comparison.workload = &choice;
      if (outcome.comparisons.size() > 1 && choice.recipe.outputs.empty() && budget.left() <= 0)
        skip_everything(run, {beyond_the_budget, false}, comparison);
      else
        compare_workload(run, outcome, budget.share(weight_of(choice) / weight_left), progress);
      weight_left -= weight_of(choice);
    }
  } catch (const Interrupted& interruption) {
    outcome.interrupted_by = interruption.signal;
  }
  return outcome;
}

}  // namespace partita
