// The full report: verdicts first, then a table for each workload.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/verdict.hpp"
#include "miniapp/report/phases.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

std::string row_name(const Result& result) {
  return result.is_strategy() ? result.name() : "(" + result.label + ")";
}

std::string pay_off_text(const Result& result) {
  if (!result.break_even) return result.pays_off == PayOff::never ? "never" : "inconclusive";
  const auto [steps, least, most] = *result.break_even;
  const std::string text = counted(static_cast<std::int64_t>(steps), "step", "steps");
  return least == most ? text : fmt::format("{} ({:.0f} to {:.0f})", text, least, most);
}

struct RateUnit {
  std::string name;
  double size;
};

// A host makes a few million zone-cycles a second.
RateUnit rate_unit(const Traits& traits) {
  if (traits.bytes > 0) return {"GB/s", 1e9};
  if (traits.unit == "zone-cycles") return {"M zone-cycles/s", 1e6};
  return {"G " + traits.unit + "/s", 1e9};
}

TableRow timing_row(const Result& result, const Comparison& comparison) {
  if (!result.timed()) return {row_name(result), result.wrong() ? "WRONG" : "not timed"};
  const Interval seconds = result.seconds();
  const Rates rates = rates_of(result, comparison);
  const std::optional<double> rate =
      comparison.traits.bytes > 0 ? rates.bytes_per_second : rates.items_per_second;
  const bool is_strategy = result.is_strategy();
  const bool competes = is_strategy && result.speedup && result.pattern != Pattern::separate;
  return {row_name(result),
          as_seconds(seconds.median),
          spread_text(result.samples),
          result.over_box_loop ? three_digits(result.over_box_loop->median) : "",
          result.id == result.baseline ? "baseline"
          : result.speedup             ? three_digits(result.speedup->median)
                                       : "",
          rate ? three_digits(*rate / rate_unit(comparison.traits).size) : "",
          rates.share_of_limit ? percent(*rates.share_of_limit) : "",
          with_commas(result.description.launches),
          is_strategy ? as_seconds(result.typical.submit_seconds) : "",
          is_strategy ? as_seconds(result.setup_seconds) : "",
          competes ? pay_off_text(result) : ""};
}

void print_timings(std::ostream& out, const Comparison& comparison) {
  const std::string rate = rate_unit(comparison.traits).name;
  std::vector<TableRow> rows{{"", "step", "95%", "over box-loop", "over separate", rate, "of limit",
                              "launches", "submit", "set-up", "pays off in"}};
  const auto add_section = [&](const std::string& title, const auto& wanted) {
    rows.push_back({title});
    for (const Result* result : comparison.all())
      if (wanted(*result)) rows.push_back(timing_row(*result, comparison));
  };
  const auto runs_a_kernel = [](const Result& result) {
    return result.is_strategy() || result.kind == Result::Kind::box_loop;
  };
  for (const KernelKind kernel : kernels_in(comparison))
    add_section(heading_of(kernel, comparison), [&](const Result& result) {
      return runs_a_kernel(result) && result.kernel == kernel;
    });
  add_section("yardsticks:", std::not_fn(runs_a_kernel));
  print_table(out, rows, "<>>>>>>>>>>");
}

// Each strategy at its best policy, and each pattern whose tile or team Kokkos chose: what it
// really used, and where its time went.
void print_details(std::ostream& out, const Comparison& comparison, const Machine& machine) {
  std::vector<TableRow> rows{{""}};
  std::vector<TableRow> balances{
      {"", "imbalance", "edge cut", "critical path", "predicted", "measured"}};
  std::vector<TableRow> between_ranks{{"", "in messages", "of the step", "imbalance of the rest"}};
  std::size_t phases = 0;
  for (const Result& result : comparison.results)
    if (!comparison.traits.lists_phases) phases = std::max(phases, result.phase_seconds.size());
  rows[0].resize(1 + phases);
  for (const Result& result : comparison.results) {
    const bool kokkos_chose = result.kernel == KernelKind::lambda && result.timed() &&
                              result.pattern != Pattern::instances &&
                              result.pattern != Pattern::graph &&
                              (result.shape.team > 0 || !result.shape.chosen_tile.empty());
    if (!kokkos_chose && &result != fastest(comparison.results, [&](const Result& other) {
          return other.same_strategy_as(result);
        }))
      continue;
    const std::string name = full_name(result.name(), result.kernel);
    TableRow& row = rows.emplace_back(TableRow{name});
    for (std::size_t n = 0; n < result.phase_seconds.size() && phases > 1; ++n) {
      rows[0][row.size()] = result.phase_seconds[n].first;
      row.push_back(as_seconds(result.phase_seconds[n].second));
    }
    Facts used = result.shape.facts();
    used.insert(used.end(), result.description.facts.begin(), result.description.facts.end());
    row.resize(1 + phases);
    row.push_back(to_string(used));
    const Sample& typical = result.typical;
    between_ranks.push_back({name, as_seconds(typical.message_seconds),
                             percent(typical.message_seconds / typical.seconds),
                             percent(typical.imbalance)});
    if (const auto& balance = result.description.balance)
      balances.push_back({name, fmt::format("{:.1f}%", 100 * balance->imbalance),
                          as_bytes(balance->cut_bytes), as_seconds(balance->critical_path_seconds),
                          as_seconds(balance->predicted_seconds),
                          as_seconds(result.seconds().median)});
  }
  rows[0].emplace_back("used");
  if (rows.size() > 1) print_table(out << '\n', rows, "<" + std::string(phases, '>') + "<");
  if (balances.size() > 1) print_table(out << '\n', balances, "<>>>>>");
  if (machine.ranks > 1 && between_ranks.size() > 1)
    print_table(out << '\n', between_ranks, "<>>>");
}

void print_skipped(std::ostream& out, const Comparison& comparison, bool failed) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Skipped& skipped : comparison.skipped)
    if (skipped.failed == failed)
      by_reason[skipped.reason].push_back(full_name(skipped.name(), skipped.kernel));
  const std::string where = comparison.level ? fmt::format(" on level {}", *comparison.level) : "";
  for (const auto& [reason, names] : by_reason)
    print_paragraph(out, failed ? "  FAILED:  " : "  skipped: ",
                    fmt::format("{}{}: {}", fmt::join(names, ", "), where, reason));
}

std::string bound_of_library(const Comparison& comparison) {
  const Result* library = Contenders(comparison).library;
  if (library == nullptr) return "";
  return fmt::format("; {} is bound by {}", full_name(library->name(), library->kernel),
                     bound_of(*library, comparison));
}

void print_remarks(std::ostream& out, const Comparison& comparison, const Machine& machine) {
  out << '\n';
  print_faults(out, comparison);
  if (const Result* best = comparison.find(comparison.verdict.overall.best)) {
    const std::string answer = scalar_text(best->check->answer);
    print_paragraph(
        out, "  checked: ",
        fmt::format("{}; the answer is {}", fmt::join(comparison.traits.checks, "; "), answer));
  }
  if (!comparison.verdict.detail.empty())
    print_paragraph(out, "  verdict: ", comparison.verdict.detail);
  if (const std::string bound = what_bounds(comparison); !bound.empty())
    print_paragraph(out, "  bound:   ", bound + bound_of_library(comparison));
  for (const std::string& note : notes_on(comparison, machine))
    print_paragraph(out, "  note:    ", note);

  print_skipped(out, comparison, false);
}

}  // namespace

void print_faults(std::ostream& out, const Comparison& comparison) {
  const std::string where = comparison.level ? fmt::format(" on level {}", *comparison.level) : "";
  std::map<std::string, Names> ids_by_fault;
  for (const Result* result : comparison.all())
    if (result->wrong()) ids_by_fault[result->check->fault].push_back(result->id);
  for (const auto& [fault, ids] : ids_by_fault)
    print_paragraph(out,
                    "  WRONG:   ", fmt::format("{}{}: {}", fmt::join(ids, ", "), where, fault));
  print_skipped(out, comparison, true);
  for (const Comparison& level : comparison.levels) print_faults(out, level);
}

void write_text(std::ostream& out, const Report& report) {
  const std::vector<Comparison>& comparisons = report.outcome.comparisons;
  std::size_t width = 0;
  for (const Comparison& comparison : comparisons)
    width = std::max({width, comparison.workload->label.size(),
                      comparison.levels.empty() ? 0 : sizeof("  level 0")});
  print_assumptions(out, report);
  print_gains(out, report);
  for (const Comparison& comparison : comparisons) {
    print_paragraph(out, fmt::format("{:<{}}  ", comparison.workload->label, width),
                    comparison.verdict.text);
    for (const Comparison& level : comparison.levels)
      print_paragraph(out, fmt::format("  level {:<{}}  ", *level.level, width - 8),
                      level.verdict.text);
  }

  print_layout(out << '\n', report.run);
  out << describe_machine(report.machine) << '\n';
  print_other_notes(out, report);

  for (const Comparison& comparison : comparisons) {
    out << '\n' << comparison.workload->label;
    if (!comparison.results.empty()) {
      out << fmt::format(": {} of data, set up in {}\n", as_bytes(comparison.footprint.data),
                         as_seconds(comparison.setup_seconds));
      print_timings(out, comparison);
      if (comparison.traits.lists_phases) print_phases(out, comparison);
      print_details(out, comparison, report.machine);
    }
    print_remarks(out, comparison, report.machine);
  }
}

}  // namespace partita
