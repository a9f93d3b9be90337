#include "miniapp/measure/case_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/measure/comparison.hpp"
#include "miniapp/measure/interruption.hpp"

namespace partita {
namespace {

// AMR codes subcycle, so each level is launched on its own and may have its own winner.
std::vector<int> levels_to_compare(const Case& the_case, const WorkloadChoice& choice) {
  std::vector<int> levels;
  if (!the_case.measure.levels || !choice.recipe.verdict_for_each_level) return levels;
  for (int level = 0; level < the_case.layout.level_count(); ++level) {
    const std::int64_t boxes = the_case.all_boxes().levels()[level].boxes;
    if (boxes > 0 && boxes < the_case.all_boxes().size()) levels.push_back(level);
  }
  return levels;
}

void compare_levels(const Case& the_case, Comparison& whole, const Budget& budget,
                    const Progress& progress) {
  const std::vector<int> levels = levels_to_compare(the_case, *whole.workload);
  std::vector<int> left_out;
  for (std::size_t n = 0; n < levels.size(); ++n) {
    const double share_of_cells =
        static_cast<double>(the_case.all_boxes().levels()[levels[n]].cells) /
        static_cast<double>(the_case.all_boxes().cells());
    if (budget.left() < share_of_cells * whole.least_seconds) {
      left_out.push_back(levels[n]);
      continue;
    }
    Comparison& part = whole.levels.emplace_back();
    part.workload = whole.workload;
    part.level = levels[n];
    compare_on(the_case, the_case.layout.only_level(levels[n]), part,
               budget.share(1.0 / static_cast<double>(levels.size() - n)), progress);
  }
  if (!left_out.empty())
    whole.left_out.push_back(fmt::format("the verdict for level {}", fmt::join(left_out, ", ")));
}

void compare_workload(const Case& the_case, Outcome& outcome, const Budget& budget,
                      const Progress& progress) {
  Comparison& whole = outcome.comparisons.back();
  const bool has_levels = !levels_to_compare(the_case, *whole.workload).empty();
  {
    const std::unique_ptr<Workload> workload =
        compare_on(the_case, the_case.layout, whole, budget.share(has_levels ? 0.7 : 1), progress);
    try {
      if (workload && !whole.any_wrong()) workload->write_outputs();
    } catch (const InputError& error) {
      outcome.unwritten.emplace_back(error.what());
    }
  }
  if (!whole.results.empty()) compare_levels(the_case, whole, budget, progress);
}

// One with a halo has several phases, and an oracle that takes long.
double weight_of(const WorkloadChoice& choice) { return choice.recipe.outline ? 3 : 1; }

}  // namespace

Outcome run_case(const Case& the_case, const Budget& budget, const Progress& progress) {
  Outcome outcome;
  double weight_left = 0;
  for (const WorkloadChoice& choice : the_case.workloads) weight_left += weight_of(choice);
  try {
    for (const WorkloadChoice& choice : the_case.workloads) {
      Comparison& comparison = outcome.comparisons.emplace_back();
      comparison.workload = &choice;
      if (outcome.comparisons.size() > 1 && choice.recipe.outputs.empty() && budget.left() <= 0)
        skip_everything(the_case, {beyond_the_budget, false}, comparison);
      else
        compare_workload(the_case, outcome, budget.share(weight_of(choice) / weight_left),
                         progress);
      weight_left -= weight_of(choice);
    }
  } catch (const Interrupted& interruption) {
    outcome.interrupted_by = interruption.signal;
  }
  return outcome;
}

}  // namespace partita
