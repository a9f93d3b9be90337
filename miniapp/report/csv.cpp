// One row for each result and reference. Every row names its machine and case, so files can be
// joined.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"

namespace partita {
namespace {

// A leading apostrophe keeps a spreadsheet from taking the user's text for a formula.
std::string csv_field(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  std::string text = value;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Json csv_row(const Report& report, const Comparison& comparison, const Result& result) {
  const auto when = [](bool known, const auto& value) { return known ? Json(value) : Json(); };
  const auto maybe = [&](const std::optional<double>& value) {
    return when(value.has_value(), value.value_or(0));
  };
  const bool timed = result.timed();
  const Interval seconds = timed ? result.seconds() : Interval{};
  const Interval speedup = result.speedup.value_or(Interval{});
  const bool compared = result.speedup.has_value();
  const Rates rates = rates_of(result, comparison);
  // A spreadsheet cell holds 32,767 characters; the JSON has a longer case whole.
  const std::string resolved = text_of(json_of(report.run.resolved));
  return {{"id", result.id},
          {"kind", result.is_strategy() ? "result" : "reference"},
          {"workload", comparison.workload->name},
          {"strategy", result.strategy},
          {"policy", when(result.is_strategy(), name_of(result.policy))},
          {"options", text_of(json_of(comparison.workload->options))},
          {"variant", to_string(result.description.facts)},
          {"shape", to_string(result.shape.facts())},
          {"verified", when(result.check.has_value(), !result.wrong())},
          {"answer", result.check ? json_of(result.check->answer) : Json()},
          {"seconds", when(timed, seconds.median)},
          {"seconds_low", when(timed, seconds.low)},
          {"seconds_high", when(timed, seconds.high)},
          {"samples", result.samples.size()},
          {"baseline", result.baseline},
          {"speedup", when(compared, speedup.median)},
          {"speedup_low", when(compared, speedup.low)},
          {"speedup_high", when(compared, speedup.high)},
          {"bytes_per_second", maybe(rates.bytes_per_second)},
          {"items_per_second", maybe(rates.items_per_second)},
          {"share_of_limit", maybe(rates.share_of_limit)},
          {"launches", result.description.launches},
          {"submit_seconds", when(timed, result.typical.submit_seconds)},
          {"message_seconds", when(timed, result.typical.message_seconds)},
          {"rank_imbalance", when(timed, result.typical.imbalance)},
          {"setup_seconds", when(timed, result.setup_seconds)},
          {"break_even_steps", maybe(result.break_even_steps)},
          {"partial", report.outcome.interrupted_by != 0},
          {"input", report.run.source},
          {"partitions", report.run.all_boxes().size()},
          {"cells", report.run.all_boxes().cells()},
          {"backend", build().backend},
          {"device", report.machine.device},
          {"threads", report.machine.threads},
          {"ranks", report.machine.ranks},
          {"partita", build().version},
          {"kokkos", build().kokkos},
          {"compiler", build().compiler},
          {"flags", build().flags},
          {"case", when(resolved.size() < 32767, resolved)},
          {"kernel", when(result.is_strategy(), name_of(result.kernel))}};
}

}  // namespace

void write_csv(std::ostream& out, const Report& report) {
  const auto write_line = [&](const Json& row, bool header) {
    std::vector<std::string> fields;
    for (const auto& item : row.items())
      fields.push_back(header ? item.key() : csv_field(item.value()));
    out << fmt::format("{}\n", fmt::join(fields, ","));
  };
  const std::vector<Comparison>& comparisons = report.outcome.comparisons;
  write_line(csv_row(report, comparisons.front(), {}), true);
  for (const Comparison& comparison : comparisons)
    for (const auto* results : {&comparison.results, &comparison.references})
      for (const Result& result : *results) write_line(csv_row(report, comparison, result), false);
}

}  // namespace partita
