#include "miniapp/report/phases.hpp"

#include <fmt/format.h>

#include "miniapp/measure/phase_bounds.hpp"
#include "miniapp/support/units.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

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

}  // namespace

void print_phases(std::ostream& out, const Comparison& comparison) {
  for (const KernelKind kernel : {KernelKind::lambda, KernelKind::tuned})
    print_shares(out, comparison, kernel);
  print_bounds(out, comparison);
}

}  // namespace partita
