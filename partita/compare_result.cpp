#include "partita/compare_result.hpp"

#include "partita/compare/statistics.hpp"
#include "partita/compare/verdict.hpp"
#include "partita/launch/policy.hpp"
#include "partita/support/text.hpp"

namespace partita {
namespace {

using detail::Pattern;

template <class Wanted>
const CompareResult::Row* fastest_row(const CompareResult& result, const Wanted& wanted) {
  const CompareResult::Row* best = nullptr;
  for (const CompareResult::Row& row : result.rows)
    if (!row.samples.empty() && wanted(detail::PatternAndPolicy::named(row.strategy).pattern) &&
        (best == nullptr || detail::paired_speedup(best->samples, row.samples).median > 1))
      best = &row;
  return best;
}

}  // namespace

detail::ComparedRows detail::compared_rows(const CompareResult& result) {
  const auto row_of = [&](Pattern pattern) {
    return fastest_row(result, [&](Pattern one) { return one == pattern; });
  };
  const Pattern today =
      row_of(Pattern::box_loop) != nullptr ? Pattern::box_loop : Pattern::separate;
  return {fastest_row(result, [&](Pattern one) { return one != today; }), row_of(today)};
}

void detail::judge(CompareResult& result) {
  for (CompareResult::Row& row : result.rows)
    if (!row.samples.empty()) row.seconds = median_of(row.samples);
  const auto* box_loop = fastest_row(result, [](Pattern one) { return one == Pattern::box_loop; });
  const auto [rival_row, usual_row] = compared_rows(result);
  if (usual_row == nullptr || rival_row == nullptr) {
    const auto* only = usual_row != nullptr ? usual_row : rival_row;
    result.best = only != nullptr ? only->strategy : "";
    result.verdict = "no verdict, since the strategies leave different values";
    return;
  }
  const auto& baseline = *usual_row;
  const auto& rival = *rival_row;
  const auto& best = rival.seconds < baseline.seconds ? rival : baseline;
  result.baseline = baseline.strategy;
  result.best = best.strategy;

  CloseRivals close;
  for (CompareResult::Row& row : result.rows) {
    if (row.samples.empty()) continue;
    row.speedup = paired_speedup(baseline.samples, row.samples).median;
    if (&row != &best) close.consider({row.strategy, row.samples}, best.samples);
  }
  result.tied = close.tied;
  result.inconclusive = close.inconclusive;
  result.verdict =
      headline({rival.strategy, rival.samples},
               {box_loop != nullptr ? box_loop_in_words : baseline.strategy, baseline.samples});
  if (clearly_faster(rival.samples, baseline.samples)) result.verdict += close.text();
  const auto* fused = fastest_row(result, [](Pattern one) { return one == Pattern::fused; });
  const auto* unchained =
      fastest_row(result, [](Pattern one) { return one == Pattern::unchained; });
  if (fused != nullptr && unchained != nullptr)
    result.verdict =
        "the chain is " +
        gain_over({"a fused launch for each kernel", unchained->samples}, fused->samples) + ". " +
        result.verdict;
  const auto* usual = fastest_row(result, is_usual_single_launch);
  if (box_loop == nullptr && usual != nullptr && usual != &rival)
    result.verdict += beside_usual_pattern({usual->strategy, usual->samples}, rival.samples);
}

std::ostream& operator<<(std::ostream& out, const CompareResult& result) {
  using namespace detail;
  print_paragraph(out, result.label + ": ", result.verdict);
  std::vector<TableRow> rows{{"", "launch", "95%", "speed-up", "set-up", "used"}};
  for (const CompareResult::Row& row : result.rows)
    if (!row.samples.empty())
      rows.push_back({row.strategy, as_seconds(row.seconds), spread_text(row.samples),
                      row.strategy == result.baseline ? "baseline" : three_digits(row.speedup),
                      as_seconds(row.setup_seconds), row.used});
  print_table(out, rows, "<>>>><");
  for (const CompareResult::Row& row : result.rows)
    if (!row.skipped.empty()) print_paragraph(out, "  skipped " + row.strategy + ": ", row.skipped);
  if (!result.checked.empty()) print_paragraph(out, "  ", result.checked);
  return out;
}

}  // namespace partita
