// The report on one screen.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/plain_verdict.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

std::string time_of(const Result* result) {
  return result != nullptr ? as_seconds(result->seconds().median) : "";
}

// The last two cells are for the way of the code whose deck it is.
TableRow gains_row(const std::string& name, const Comparison& comparison) {
  const Contenders found(comparison);
  const auto gain_over = [&](const Result* other) {
    return other != nullptr && found.library != nullptr
               ? three_digits(printed_gain(*other, *found.library)) + "x"
               : "";
  };
  return {name,
          time_of(found.separate),
          time_of(found.usual),
          time_of(found.library),
          gain_over(found.separate),
          gain_over(found.usual),
          time_of(found.own),
          gain_over(found.own)};
}

bool all_are_right(const Report& report) {
  const std::vector<Comparison>& all = report.outcome.comparisons;
  return std::none_of(all.begin(), all.end(), std::mem_fn(&Comparison::any_wrong));
}

void print_verdicts(std::ostream& out, const Report& report) {
  std::size_t width = 0;
  for (const Comparison& comparison : report.outcome.comparisons)
    width = std::max(width, comparison.workload->label.size() + 2);
  for (const Comparison& comparison : report.outcome.comparisons) {
    print_paragraph(out, fmt::format("{:<{}}", comparison.workload->label + ":", width),
                    comparison.verdict.text);
    print_faults(out, comparison);
  }
  if (all_are_right(report))
    print_paragraph(out, "",
                    what_to_try_next(report.outcome.comparisons, report.the_case.all_boxes()));
}

std::string meaning_of(const std::string& strategy) {
  static const std::map<std::string, std::string> meanings{{"separate", "A"},
                                                           {"instances", "A, run side by side"},
                                                           {"graph", "A, as a Kokkos graph"},
                                                           {"tasks", "not in the library"},
                                                           {"fused", "the library"},
                                                           {"padded", "a usual way"},
                                                           {"team-per-box", "a usual way"},
                                                           {"team-per-row", "a usual way"},
                                                           {"box-loop", "a usual way"}};
  return meanings.count(strategy) > 0 ? meanings.at(strategy) : "";
}

std::string meaning_of(KernelKind kernel, const WorkloadChoice& workload) {
  if (workload.recipe.chain == kernel)
    return "'chained' is the library's merging of a step's lambdas";
  return kernel == KernelKind::lambda ? "'lambda' is a plain kernel for one cell"
                                      : "'tuned' is written by hand for speed";
}

// A row for each strategy, and a column for each workload and kernel.
void print_best_times(std::ostream& out, const Report& report) {
  constexpr std::size_t most_columns = 7;
  Names labels;
  for (const StrategyChoice& strategy : report.the_case.strategies)
    labels.push_back(strategy.label);
  add_once(labels, name_of(Pattern::box_loop));
  std::vector<std::pair<const Comparison*, KernelKind>> columns;
  for (const Comparison& comparison : report.outcome.comparisons)
    for (const KernelKind kernel : kernels_in(comparison))
      columns.emplace_back(&comparison, kernel);

  for (std::size_t first = 0; first < columns.size(); first += most_columns) {
    const std::size_t end = std::min(first + most_columns, columns.size());
    std::vector<TableRow> rows{{"strategy", ""}, {"", ""}};
    for (std::size_t n = first; n < end; ++n) {
      const WorkloadChoice& workload = *columns[n].first->workload;
      rows[0].push_back(workload.label);
      rows[1].emplace_back(workload.recipe.chain == columns[n].second ? "chained"
                                                                      : name_of(columns[n].second));
    }
    for (const std::string& label : labels) {
      TableRow row{label, meaning_of(label)};
      for (std::size_t n = first; n < end; ++n)
        row.push_back(time_of(fastest(columns[n].first->all(), [&](const Result& one) {
          return one.label == label && one.kernel == columns[n].second;
        })));
      if (std::any_of(row.begin() + 2, row.end(), std::not_fn(&std::string::empty)))
        rows.push_back(row);
    }
    print_table(out << '\n', rows, "<<" + std::string(end - first, '>'));
  }
  Names kinds;
  for (const auto& [comparison, kernel] : columns)
    add_once(kinds, meaning_of(kernel, *comparison->workload));
  if (!kinds.empty()) print_paragraph(out, "  ", fmt::format("{}.", fmt::join(kinds, "; ")));
}

// Each note once, after the workloads that it is about.
void print_notes(std::ostream& out, const Report& report) {
  print_other_notes(out, report);
  std::map<std::string, Names> workloads_by_note;
  for (const Comparison& comparison : report.outcome.comparisons)
    for (const std::string& note : notes_on_data(comparison, report.machine))
      workloads_by_note[note].push_back(comparison.workload->label);
  for (const auto& [note, labels] : workloads_by_note)
    print_paragraph(out, "note: ",
                    labels.size() == report.outcome.comparisons.size()
                        ? note
                        : fmt::format("{}: {}", fmt::join(labels, ", "), note));
}

}  // namespace

void print_gains(std::ostream& out, const Report& report) {
  const std::optional<OwnPattern>& own = report.the_case.own_pattern;
  std::vector<TableRow> rows{{"time of", "A: a launch", "B: the best usual way", "with Partita's",
                              "gain", "gain", own ? "C: " + own->code + "'s" : "", "gain"},
                             {"one step", "for each box", "without Partita", "library", "over A",
                              "over B", "way", "over C"}};
  for (const Comparison& comparison : report.outcome.comparisons) {
    rows.push_back(gains_row(comparison.workload->label, comparison));
    for (const Comparison& level : comparison.levels)
      rows.push_back(gains_row(fmt::format("  level {} alone", level.level.value_or(0)), level));
  }
  const bool has_own = std::any_of(rows.begin() + 2, rows.end(),
                                   [](const TableRow& row) { return !row.back().empty(); });
  for (TableRow& row : rows) row.resize(has_own ? 8 : 6);
  print_table(out, rows, "<" + std::string(rows[0].size() - 1, '>'));
  out << '\n';
}

void write_summary(std::ostream& out, const Report& report) {
  print_assumptions(out, report);
  print_gains(out, report);
  print_verdicts(out, report);
  print_best_times(out, report);
  print_layout(out << '\n', report.the_case);
  out << describe_machine(report.machine)
      << (all_are_right(report) ? "; every answer was checked" : "; some answers were wrong")
      << "; --full says more\n";
  print_notes(out, report);
}

}  // namespace partita
