// The full report: verdicts first, then a table for each workload.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/phase_bounds.hpp"
#include "miniapp/measure/verdict.hpp"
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

const Result* fastest_with_phases(const Comparison& comparison, KernelKind kernel,
                                  const std::function<bool(const Result&)>& wanted) {
  return fastest(comparison.results, [&](const Result& result) {
    return result.kernel == kernel && !result.phase_seconds.empty() && wanted(result);
  });
}

// The phases are timed alone, so a share is of their sum.
void add_columns(std::vector<TableRow>& rows, const Result& result) {
  double sum = 0;
  for (const auto& phase : result.phase_seconds) sum += phase.second;
  rows.resize(result.phase_seconds.size() + 2);
  rows[0].insert(rows[0].end(), {result.name(), "share"});
  for (std::size_t n = 0; n < result.phase_seconds.size(); ++n) {
    const auto& [name, seconds] = result.phase_seconds[n];
    if (rows[n + 1].empty()) rows[n + 1] = {name};
    rows[n + 1].insert(rows[n + 1].end(), {as_seconds(seconds), percent(seconds / sum)});
  }
  if (rows.back().empty()) rows.back() = {"whole step"};
  rows.back().insert(rows.back().end(), {as_seconds(result.seconds().median), ""});
}

void print_shares(std::ostream& out, const Comparison& comparison, KernelKind kernel) {
  const auto of_pattern = [&](Pattern pattern) {
    return fastest_with_phases(comparison, kernel,
                               [&](const Result& result) { return result.pattern == pattern; });
  };
  std::vector<const Result*> shown;
  for (const Result* result :
       {of_pattern(Pattern::separate), of_pattern(Pattern::fused),
        fastest_with_phases(comparison, kernel, [](const Result&) { return true; })})
    if (result != nullptr && std::count(shown.begin(), shown.end(), result) == 0)
      shown.push_back(result);
  if (shown.empty()) return;
  std::vector<TableRow> rows{{heading_of(kernel, comparison)}};
  for (const Result* result : shown) add_columns(rows, *result);
  print_table(out << '\n', rows, "<" + std::string(2 * shown.size(), '>'));

  const Result* fused = of_pattern(Pattern::fused);
  if (fused == nullptr || !fused->speedup) return;
  out << fmt::format(
      "  Fusing over boxes makes the whole step {} times as fast as launching each box ({} to "
      "{}).\n",
      three_digits(fused->speedup->median), three_digits(fused->speedup->low),
      three_digits(fused->speedup->high));
}

void print_bounds(std::ostream& out, const Comparison& comparison) {
  std::vector<TableRow> rows{
      {"at the least:", "launches", "memory", "arithmetic", "separate is bound by", "fused by"}};
  for (const PhaseBound& bound : phase_bounds(comparison))
    rows.push_back({bound.demand.name, as_seconds(bound.launch_seconds),
                    as_seconds(bound.memory_seconds),
                    bound.demand.flops > 0 ? as_seconds(bound.arithmetic_seconds) : "",
                    bound.when_separate(), bound.when_fused()});
  if (rows.size() > 1) print_table(out << '\n', rows, "<>>><<");
}

// For a step of many kernels: each one's share, under `separate` and fused, and what bounds it.
void print_phases(std::ostream& out, const Comparison& comparison) {
  for (const KernelKind kernel : {KernelKind::lambda, KernelKind::tuned})
    print_shares(out, comparison, kernel);
  print_bounds(out, comparison);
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

  print_layout(out << '\n', report.the_case);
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
