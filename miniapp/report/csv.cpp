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

void shorten_lists(Json& value, std::size_t longest) {
  if (value.is_array() && value.size() > longest)
    value = fmt::format("({} entries, which the JSON report holds)", value.size());
  else if (value.is_structured())
    for (Json& item : value) shorten_lists(item, longest);
}

// A spreadsheet's cell holds 32,767 characters, so the longest lists give way to their lengths.
std::string case_cell(const Node& resolved) {
  constexpr std::size_t room = 32767;
  Json json = json_of(resolved);
  for (std::size_t longest = 4096; longest > 0 && text_of(json).size() >= room; longest /= 2)
    shorten_lists(json, longest);
  const std::string text = text_of(json);
  return text.size() < room ? text : "(too long for a cell; the JSON report holds it)";
}

Json csv_row(const Report& report, const std::string& resolved, const Comparison& comparison,
             const Result& result) {
  const auto when = [](bool known, const auto& value) { return known ? Json(value) : Json(); };
  const auto maybe = [&](const std::optional<double>& value) {
    return when(value.has_value(), value.value_or(0));
  };
  const bool timed = result.timed();
  const Interval seconds = timed ? result.seconds() : Interval{};
  const Interval speedup = result.speedup.value_or(Interval{});
  const bool compared = result.speedup.has_value();
  const Rates rates = rates_of(result, comparison);
  const Interval break_even = result.break_even.value_or(Interval{});
  const bool pays_off = result.break_even.has_value();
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
          {"break_even_steps", when(pays_off, break_even.median)},
          {"partial", report.outcome.interrupted_by != 0},
          {"input", report.the_case.source},
          {"partitions", report.the_case.all_boxes().size()},
          {"cells", report.the_case.all_boxes().cells()},
          {"backend", build().backend},
          {"device", report.machine.device},
          {"threads", report.machine.threads},
          {"ranks", report.machine.ranks},
          {"partita", build().version},
          {"kokkos", build().kokkos},
          {"compiler", build().compiler},
          {"flags", build().flags},
          {"case", resolved},
          {"kernel", when(result.is_strategy(), name_of(result.kernel))},
          {"break_even_low", when(pays_off, break_even.low)},
          {"break_even_high", when(pays_off, break_even.high)},
          {"pays_off", when(compared && result.is_strategy(), name_of(result.pays_off))}};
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
  const std::string resolved = case_cell(report.the_case.resolved);
  write_line(csv_row(report, resolved, comparisons.front(), {}), true);
  for (const Comparison& comparison : comparisons)
    for (const Result* result : comparison.all())
      write_line(csv_row(report, resolved, comparison, *result), false);
}

}  // namespace partita
