// The report on one screen.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/measure/verdict.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

// The verdict leads with the lambda, if there is one.
const Winner& leading(const Comparison& comparison) {
  const Verdict& verdict = comparison.verdict;
  return verdict.lambda.best.empty() ? verdict.tuned : verdict.lambda;
}

std::optional<Interval> headline_gain(const Result& best) {
  return best.over_box_loop ? best.over_box_loop : best.speedup;
}

std::string bounds(const Result& best, const Comparison& comparison) {
  const std::string bound = bound_of(best, comparison);
  if (bound.empty()) return "";
  std::string text = fmt::format("{} is bound by {}", best.label, bound);
  if (const auto share = rates_of(best, comparison).share_of_limit)
    text += fmt::format(", at {} of the memory limit", percent(*share));
  const Result* baseline = comparison.baseline();
  if (baseline != nullptr && bound_of(*baseline, comparison) != bound)
    text += fmt::format("; {} by {}", baseline->label, bound_of(*baseline, comparison));
  return text + ". ";
}

std::string next_to_try(const Result& best, const Comparison& comparison, const Case& run) {
  const std::optional<Interval> gain = headline_gain(best);
  const Result* tuned = comparison.find(comparison.verdict.tuned.best);
  const bool has_small_boxes =
      run.all_boxes().cells() < std::int64_t{32768} * run.all_boxes().size();
  if (best.samples.size() < 2) return "--set measure.samples=6, for a verdict";
  if (tuned != nullptr && comparison.workload->recipe.chain == KernelKind::tuned &&
      clearly_faster(tuned->samples, best.samples))
    return "make your own step's kernels a partita::chain, and time it with partita::compare";
  if (gain && is_clear_gain(*gain) && best.kernel == KernelKind::lambda)
    return "see whether your own kernel gains too, with partita::compare";
  if (rates_of(best, comparison).share_of_limit.value_or(0) > 0.8)
    return "move fewer bytes, as no launch can gain much more";
  if (comparison.workload->recipe.outline && has_small_boxes)
    return "boxes this small spend much on halos, so try other sizes with partita advise";
  if (tuned != nullptr && tuned != &best && clearly_faster(tuned->samples, best.samples))
    return "the loop within a box has more to gain than the launch; compare it with the tuned one";
  return tuned != nullptr ? "search the launch shapes with partita tune"
                          : "time your own kernel with partita::compare";
}

std::string levels_in_brief(const Comparison& comparison) {
  Names levels;
  for (const Comparison& level : comparison.levels) {
    const Result* best = level.find(leading(level).best);
    if (best == nullptr) continue;
    const std::optional<Interval> gain = headline_gain(*best);
    const bool wins = gain && best->samples.size() > 1 && is_clear_gain(*gain);
    levels.push_back(
        fmt::format("{}: {}", *level.level,
                    wins   ? fmt::format("{} by {}x", best->label, three_digits(gain->median))
                    : gain ? "no clear gain"
                           : best->label));
  }
  return levels.empty() ? "" : fmt::format("On each level alone, {}.", fmt::join(levels, "; "));
}

void print_verdicts(std::ostream& out, const Report& report) {
  std::size_t width = 0;
  for (const Comparison& comparison : report.outcome.comparisons)
    width = std::max(width, comparison.workload->label.size() + 2);
  for (const Comparison& comparison : report.outcome.comparisons) {
    print_paragraph(out, fmt::format("{:<{}}", comparison.workload->label, width),
                    comparison.verdict.text);
    const std::string indent(width, ' ');
    if (const std::string levels = levels_in_brief(comparison); !levels.empty())
      print_paragraph(out, indent, levels);
    if (const Result* best = comparison.find(leading(comparison).best))
      print_paragraph(
          out, indent,
          bounds(*best, comparison) + "Next: " + next_to_try(*best, comparison, report.run) + ".");
    print_faults(out, comparison);
  }
}

std::string best_time(const std::string& label, KernelKind kernel, const Comparison& comparison) {
  const auto is_its = [&](const Result& one) { return one.label == label && one.kernel == kernel; };
  if (const Result* best = fastest(comparison.results, is_its))
    return fmt::format("{} {:<7}", as_seconds(best->seconds().median), name_of(best->policy));
  const Result* loop = fastest(comparison.references, is_its);
  return loop != nullptr ? fmt::format("{} {:<7}", as_seconds(loop->seconds().median), "") : "";
}

// A row for each strategy, and a column for each workload and kernel.
void print_best_times(std::ostream& out, const Report& report) {
  constexpr std::size_t most_columns = 5;
  Names labels;
  for (const StrategyChoice& strategy : report.run.strategies) labels.push_back(strategy.label);
  add_once(labels, name_of(Pattern::box_loop));
  std::vector<std::pair<const Comparison*, KernelKind>> columns;
  for (const Comparison& comparison : report.outcome.comparisons)
    for (const KernelKind kernel : kernels_in(comparison))
      columns.emplace_back(&comparison, kernel);

  for (std::size_t first = 0; first < columns.size(); first += most_columns) {
    const std::size_t end = std::min(first + most_columns, columns.size());
    std::vector<Row> rows{{"a step"}};
    for (std::size_t n = first; n < end; ++n)
      rows[0].push_back(columns[n].first->workload->label + " " + name_of(columns[n].second));
    for (const std::string& label : labels) {
      Row row{label};
      for (std::size_t n = first; n < end; ++n)
        row.push_back(best_time(label, columns[n].second, *columns[n].first));
      if (std::any_of(row.begin() + 1, row.end(), std::not_fn(&std::string::empty)))
        rows.push_back(row);
    }
    print_table(out << '\n', rows, "<" + std::string(end - first, '>'));
  }
}

// Each note once, after the workloads that it is about.
void print_notes(std::ostream& out, const Report& report) {
  print_other_notes(out, report);
  std::map<std::string, Names> workloads_by_note;
  for (const Comparison& comparison : report.outcome.comparisons)
    for (const std::string& note : notes_on(comparison, report.machine))
      workloads_by_note[note].push_back(comparison.workload->label);
  for (const auto& [note, labels] : workloads_by_note)
    print_paragraph(out, "note: ",
                    labels.size() == report.outcome.comparisons.size()
                        ? note
                        : fmt::format("{}: {}", fmt::join(labels, ", "), note));
}

}  // namespace

void write_summary(std::ostream& out, const Report& report) {
  print_assumptions(out, report);
  print_verdicts(out, report);
  print_best_times(out, report);
  print_layout(out << '\n', report.run);
  out << describe_machine(report.machine) << "; --full shows every result, and what was skipped\n";
  print_notes(out, report);
}

}  // namespace partita
