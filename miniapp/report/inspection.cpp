// What `partita inspect` writes.
#include <fmt/format.h>

#include "miniapp/measure/memory.hpp"
#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

double critical_share(const TaskGraph& graph) {
  return graph.critical_path(graph.costs()) / graph.total_cost();
}

std::int64_t bin_start(int bin) { return std::int64_t{1} << (3 * bin); }

void print_levels(std::ostream& out, const Layout& layout, const LayoutSummary& summary) {
  std::vector<TableRow> rows{{"level", "ratio", "boxes", "cells", "least", "median", "largest",
                              "ghosts", "neighbours", "at most", "overlaps"}};
  std::map<int, TableRow> bins;
  TableRow header{"cells in a box"};
  for (int number = 0; number < layout.level_count(); ++number) {
    const Level& level = layout.levels()[number];
    const LevelSummary& sizes = summary.levels[number];
    if (!is_listed(level)) continue;
    TableRow& row = rows.emplace_back(TableRow{std::to_string(number),
                                               number > 0 ? ratio_text(layout, number) : "",
                                               with_commas(level.boxes), with_commas(level.cells)});
    if (level.boxes == 0) continue;
    row.insert(
        row.end(),
        {with_commas(sizes.least_cells), with_commas(sizes.median_cells),
         with_commas(sizes.most_cells), fmt::format("+{:.0f}%", 100 * sizes.ghost_overhead),
         summary.complete ? fmt::format("{:.1f}", sizes.mean_neighbours) : "",
         summary.complete ? with_commas(sizes.most_neighbours) : "", with_commas(sizes.overlaps)});
    for (const auto& [bin, boxes] : sizes.histogram) {
      bins[bin].resize(header.size());
      bins[bin][0] = with_commas(bin_start(bin)) + " to " +
                     with_commas(bin_start(bin) - 1 + 7 * bin_start(bin));
      bins[bin].push_back(with_commas(boxes));
    }
    header.push_back(fmt::format("level {}", number));
  }
  print_table(out << '\n', rows, std::string(rows[0].size(), '>'));
  rows = {header};
  for (const auto& bin : bins) rows.push_back(bin.second);
  print_table(out << '\n', rows, std::string(header.size(), '>'));
}

void print_overlaps(std::ostream& out, const Layout& layout, const LayoutSummary& summary) {
  constexpr std::size_t most_shown = 10;
  if (summary.overlaps.empty()) return;
  out << fmt::format("\n{}{} of boxes overlap, so `partita run` will refuse this layout:\n",
                     summary.complete ? "" : "At least ",
                     counted(static_cast<std::int64_t>(summary.overlaps.size()), "pair", "pairs"));
  for (std::size_t n = 0; n < std::min(most_shown, summary.overlaps.size()); ++n)
    out << "  " << layout.origin(summary.overlaps[n].later).text() << ": "
        << describe(layout, summary.overlaps[n]) << '\n';
}

void print_graph(std::ostream& out, const GraphInspection& inspection) {
  const TaskGraph& graph = inspection.graph;
  out << fmt::format("\n{}: {} and {}, built in {}; the critical path is {}% of the work\n",
                     inspection.label, counted(graph.size(), "task", "tasks"),
                     counted(graph.edge_count(), "edge", "edges"), as_seconds(inspection.seconds),
                     three_digits(100 * critical_share(graph)));
  std::vector<TableRow> rows{{counted(inspection.parts, "part", "parts"), "imbalance", "edge cut",
                              "of all halos", "predicted speed-up", "took"}};
  for (const PartitionerTrial& trial : inspection.trials)
    rows.push_back(
        {trial.name, fmt::format("{:.2f}%", 100 * trial.quality.imbalance),
         as_bytes(trial.quality.cut_bytes),
         inspection.halo_bytes > 0
             ? fmt::format("{:.1f}%", 100 * trial.quality.cut_bytes / inspection.halo_bytes)
             : "",
         three_digits(trial.speedup), as_seconds(trial.seconds)});
  if (rows.size() > 1) print_table(out, rows, "<>>>>>");
}

void print_model(std::ostream& out, const RankModel& model) {
  const ModelSpeeds& speeds = model.speeds;
  print_paragraph(out << '\n', "A model, not a measurement: ",
                  fmt::format("boxes dealt by {}{}; {} million cells a second on each rank, {} a "
                              "message, {}/s into a rank",
                              model.partitioner, model.each_level ? ", level by level" : "",
                              three_digits(speeds.cell_rate / 1e6), as_seconds(speeds.latency),
                              as_bytes(speeds.bandwidth)));
  std::vector<TableRow> rows{{"ranks", "imbalance", "on the worst level", "messages",
                              "most to a rank", "halo bytes", "most to a rank", "predicted step"}};
  const auto worst_level = [](const std::vector<double>& imbalances) {
    const auto worst = std::max_element(imbalances.begin(), imbalances.end());
    return imbalances.size() < 2
               ? ""
               : fmt::format("{:.1f}% on {}", 100 * *worst, worst - imbalances.begin());
  };
  for (const RankForecast& row : model.forecasts)
    rows.push_back({with_commas(row.ranks), fmt::format("{:.1f}%", 100 * row.imbalance),
                    worst_level(row.level_imbalances), with_commas(row.messages),
                    with_commas(row.most_messages), as_bytes(row.halo_bytes),
                    as_bytes(row.most_halo_bytes), as_seconds(row.seconds)});
  print_table(out, rows, ">>>>>>>>");
}

Json model_json(const RankModel& model) {
  Json json{{"partitioner", model.partitioner},
            {"balance", model.each_level ? "levels" : "total"},
            {"latency", model.speeds.latency},
            {"bandwidth", model.speeds.bandwidth},
            {"cell_rate", model.speeds.cell_rate}};
  for (const RankForecast& row : model.forecasts)
    json["forecasts"].push_back({{"ranks", row.ranks},
                                 {"imbalance", row.imbalance},
                                 {"level_imbalances", row.level_imbalances},
                                 {"messages", row.messages},
                                 {"most_messages", row.most_messages},
                                 {"halo_bytes", row.halo_bytes},
                                 {"most_halo_bytes", row.most_halo_bytes},
                                 {"predicted_seconds", row.seconds}});
  return json;
}

Json graph_json(const GraphInspection& inspection) {
  Json json{{"workload", inspection.label},
            {"tasks", inspection.graph.size()},
            {"edges", inspection.graph.edge_count()},
            {"critical_path_share", critical_share(inspection.graph)},
            {"halo_bytes", inspection.halo_bytes},
            {"seconds", inspection.seconds}};
  for (const PartitionerTrial& trial : inspection.trials)
    json["partitioners"].push_back({{"name", trial.name},
                                    {"parts", inspection.parts},
                                    {"imbalance", trial.quality.imbalance},
                                    {"cut_bytes", trial.quality.cut_bytes},
                                    {"predicted_speedup", trial.speedup},
                                    {"seconds", trial.seconds},
                                    {"loads", trial.quality.loads}});
  return json;
}

}  // namespace

void write_text(std::ostream& out, const Inspection& inspection) {
  const Case& the_case = inspection.the_case;
  print_layout(out, the_case);
  for (const std::string& warning : the_case.warnings) print_paragraph(out, "note: ", warning);
  print_levels(out, the_case.layout, inspection.summary);

  std::vector<TableRow> rows{{"workload", "data", "host memory for a run", "GPU memory"}};
  for (const WorkloadChoice& workload : the_case.workloads) {
    const Memory memory = memory_needed(the_case, workload);
    rows.push_back({workload.label, as_bytes(workload.recipe.footprint(the_case.layout).data),
                    as_bytes(memory.host), memory.gpu > 0 ? as_bytes(memory.gpu) : ""});
  }
  print_table(out << '\n', rows, "<>>>");
  print_overlaps(out, the_case.layout, inspection.summary);
  if (inspection.graph) print_graph(out, *inspection.graph);
  if (inspection.model) print_model(out, *inspection.model);
}

void write_json(std::ostream& out, const Inspection& inspection) {
  const Case& the_case = inspection.the_case;
  const bool complete = inspection.summary.complete;
  Json json{{"format", json_format},
            {"layout", json_of(the_case.layout)},
            {"source", source_json(the_case)},
            {"notes", the_case.warnings}};
  json["layout"]["overlaps"] = inspection.summary.overlaps.size();
  for (Json& level : json["layout"]["levels"]) {
    const LevelSummary& summary = inspection.summary.levels[level["level"].get<int>()];
    level.update({{"least_cells", summary.least_cells},
                  {"median_cells", summary.median_cells},
                  {"most_cells", summary.most_cells},
                  {"ghost_overhead", summary.ghost_overhead},
                  {"mean_neighbours", complete ? Json(summary.mean_neighbours) : Json()},
                  {"most_neighbours", complete ? Json(summary.most_neighbours) : Json()},
                  {"overlaps", summary.overlaps},
                  {"histogram", Json::array()}});
    for (const auto& [bin, boxes] : summary.histogram)
      level["histogram"].push_back({{"from_cells", bin_start(bin)}, {"boxes", boxes}});
  }
  for (const WorkloadChoice& workload : the_case.workloads) {
    const Memory memory = memory_needed(the_case, workload);
    json["workloads"].push_back({{"workload", workload.name},
                                 {"label", workload.label},
                                 {"data_bytes", workload.recipe.footprint(the_case.layout).data},
                                 {"host_bytes", memory.host},
                                 {"gpu_bytes", memory.gpu}});
  }
  if (inspection.graph) json["graph"] = graph_json(*inspection.graph);
  if (inspection.model) json["model"] = model_json(*inspection.model);
  json["case"] = json_of(the_case.resolved);
  out << text_of(json, 1) << '\n';
}

}  // namespace partita
