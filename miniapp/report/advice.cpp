// What `partita advise` writes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/advise/advice.hpp"
#include "miniapp/measure/plain_verdict.hpp"
#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

struct BlockFacts {
  int boxes;
  std::int64_t cells;
  double ghost_overhead;
  double bytes;
};

BlockFacts facts_of(const BlockSize& size, const Sweep& sweep) {
  const Layout& layout = size.the_case->all_boxes();
  return {layout.size(), layout.cells(), ghost_overhead(layout, sweep.ghosts),
          sweep.workload().recipe.footprint(layout).data};
}

void print_sizes(std::ostream& out, const Sweep& sweep) {
  std::vector<TableRow> rows{{"block", "boxes", "cells", "ghosts", "memory", ""}};
  for (const int pack : sweep.packs)
    rows[0].push_back(pack == all_boxes_in_a_pack ? "one pack" : "packs of " + pack_text(pack));
  for (const BlockSize& size : sweep.sizes) {
    if (!size.the_case) continue;
    const BlockFacts facts = facts_of(size, sweep);
    TableRow first{fmt::format("{}{}", size.is_present ? "now: " : "", size.name),
                   with_commas(facts.boxes), with_commas(facts.cells),
                   "+" + percent(facts.ghost_overhead), as_bytes(facts.bytes)};
    for (const Series& series : sweep.series) {
      const SweepPoint* last = nullptr;
      for (const SweepPoint& point : series.points) {
        if (point.size != &size) continue;
        if (last == nullptr || last->is_chain != point.is_chain) {
          rows.emplace_back(std::exchange(first, {})).resize(rows[0].size());
          rows.back()[5] = point.is_chain ? "chained" : series.strategy;
        }
        const auto pack = std::lower_bound(sweep.packs.begin(), sweep.packs.end(), point.pack);
        rows.back()[6 + (pack - sweep.packs.begin())] = as_seconds(point.seconds().median);
        last = &point;
      }
    }
    if (!first.empty()) rows.push_back(first);
  }
  if (rows.size() > 1)
    print_table(out << '\n', rows, ">>>>><" + std::string(sweep.packs.size(), '>'));
}

std::string meanings_of_rows(const Sweep& sweep) {
  std::string text = "A pack is the blocks of one launch. ";
  if (const Series& own = sweep.series.front(); sweep.series.size() > 1) {
    PatternAndPolicy launch = PatternAndPolicy::named(own.strategy);
    if (!own.points.empty()) launch.policy = own.points.front().policy;
    text += fmt::format("'{}' is {}, as your code launches. ", own.strategy, in_words(launch));
  }
  const bool has_chain = sweep.workload().recipe.kernels.size() > 1;
  return text + "'fused' is Partita's library" +
         (has_chain ? ", and 'chained' is the library with the step's kernels merged into one."
                    : ".");
}

Names notes_on(const Sweep& sweep) {
  Names notes = sweep.notes;
  const auto for_the_budget = [](const BlockSize& size) {
    return size.skipped.rfind(beyond_the_budget, 0) == 0;
  };
  if (std::any_of(sweep.sizes.begin(), sweep.sizes.end(), for_the_budget))
    notes.emplace_back("for more block sizes, raise --budget");
  return notes;
}

Json pack_json(int pack) { return pack == all_boxes_in_a_pack ? Json("all") : Json(pack); }

Json points_json(const Sweep& sweep, const Series& series, bool of_chain = false) {
  Json points = Json::array();
  for (const SweepPoint& point : series.points) {
    if (point.is_chain != of_chain) continue;
    const BlockFacts facts = facts_of(*point.size, sweep);
    Json seconds = json_of(point.seconds());
    seconds["samples"] = point.samples;
    points.push_back({{"block", point.size->block},
                      {"sides", point.size->name},
                      {"pack", pack_json(point.pack)},
                      {"strategy", series.strategy},
                      {"policy", name_of(point.policy)},
                      {"boxes", facts.boxes},
                      {"cells", facts.cells},
                      {"ghost_overhead", facts.ghost_overhead},
                      {"data_bytes", facts.bytes},
                      {"seconds", seconds}});
  }
  return points;
}

Json advice_json(const Sweep& sweep, const Series& series) {
  const Advice advice = advise(sweep, series);
  const SweepPoint* best = advice.best;
  Json close = Json::array();
  for (const SweepPoint* point : advice.close)
    close.push_back({{"block", point->size->block}, {"pack", pack_json(point->pack)}});
  const std::string lines = fmt::format(" Set:\n{}", fmt::join(advice.lines, "\n"));
  return {{"strategy", series.strategy},
          {"block", best != nullptr ? Json(best->size->block) : Json()},
          {"pack", best != nullptr ? pack_json(best->pack) : Json()},
          {"seconds", best != nullptr ? json_of(best->seconds()) : Json()},
          {"chain", best != nullptr && best->is_chain},
          {"close", close},
          {"text", advice.text + (advice.lines.empty() ? "" : lines)},
          {"lines", advice.lines}};
}

}  // namespace

void write_text(std::ostream& out, const Sweep& sweep) {
  print_layout(out, sweep.present);
  out << fmt::format("measured times of a step of Partita's own {}, on {}\n",
                     sweep.workload().label, describe_machine(machine()));
  print_sizes(out, sweep);
  print_paragraph(out, "  ", meanings_of_rows(sweep));
  out << '\n';
  for (const std::string& fault : sweep.wrong) print_paragraph(out, "WRONG: ", fault);
  for (const std::string& failure : sweep.failures) print_paragraph(out, "FAILED: ", failure);
  for (const BlockSize& size : sweep.sizes)
    if (!size.skipped.empty())
      print_paragraph(out, "skipped: ", fmt::format("block {}: {}", size.name, size.skipped));
  for (const std::string& note : notes_on(sweep)) print_paragraph(out, "note: ", note);
  Names lines_shown;
  for (const Series& series : sweep.series) {
    const Advice advice = advise(sweep, series);
    print_paragraph(out, "", advice.text);
    if (std::exchange(lines_shown, advice.lines) == advice.lines) continue;
    for (const std::string& line : advice.lines) out << "    " << line << '\n';
  }
}

void write_json(std::ostream& out, const Sweep& sweep) {
  Json skipped = Json::array();
  for (const BlockSize& size : sweep.sizes)
    if (!size.skipped.empty()) skipped.push_back({{"block", size.block}, {"reason", size.skipped}});
  const Json json{{"format", json_format},
                  {"partita", build().version},
                  {"partial", sweep.interrupted_by != 0},
                  {"machine", json_of(machine())},
                  {"layout", json_of(sweep.present.all_boxes())},
                  {"input", sweep.present.source},
                  {"workload", sweep.workload().label},
                  {"ghosts", sweep.ghosts},
                  {"notes", notes_on(sweep)},
                  {"advice", advice_json(sweep, sweep.series.front())},
                  {"points", points_json(sweep, sweep.series.front())},
                  {"library_advice", advice_json(sweep, sweep.series.back())},
                  {"library_points", points_json(sweep, sweep.series.back())},
                  {"chain_points", points_json(sweep, sweep.series.back(), true)},
                  {"skipped", skipped},
                  {"wrong", sweep.wrong},
                  {"failures", sweep.failures}};
  out << text_of(json, 1) << '\n';
}

}  // namespace partita
