// The JSON report, and the timeline in the Trace Event format that Perfetto opens.
#include <set>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/phase_bounds.hpp"
#include "miniapp/measure/verdict.hpp"
#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"

namespace partita {
namespace {

// What results and references have in common.
Json timing_json(const Result& result, const Comparison& comparison) {
  const Rates rates = rates_of(result, comparison);
  const std::optional<Check>& check = result.check;
  return {{"id", result.id},
          {"workload", comparison.workload->name},
          {"label", comparison.workload->label},
          {"variant", json_of(result.description.facts)},
          {"verified", check ? Json(!result.wrong()) : Json()},
          {"answer", check ? json_of(check->answer) : Json()},
          {"largest_error", check ? or_null(check->largest_error) : Json()},
          {"fault", check ? or_null(check->fault) : Json()},
          {"launches", result.description.launches},
          {"steps", result.timed() ? Json(result.steps) : Json()},
          {"seconds", seconds_json(result)},
          {"baseline", or_null(result.baseline)},
          {"speedup", json_of(result.speedup)},
          {"bytes_per_second", or_null(rates.bytes_per_second)},
          {"items_per_second", or_null(rates.items_per_second)},
          {"share_of_limit", or_null(rates.share_of_limit)},
          {"bound_by", or_null(bound_of(result, comparison))}};
}

Json result_json(const Result& result, const Comparison& comparison) {
  Json json = timing_json(result, comparison);
  json.update({{"strategy", result.strategy},
               {"kernel", name_of(result.kernel)},
               {"policy", name_of(result.policy)},
               {"options", json_of(comparison.workload->options)},
               {"shape", json_of(result.shape.facts())},
               {"setup_seconds", result.wrong() ? Json() : Json(result.setup_seconds)},
               {"submit_seconds", result.timed() ? Json(result.typical.submit_seconds) : Json()},
               {"break_even_steps", result.break_even ? Json(result.break_even->median) : Json()},
               {"break_even", json_of(result.break_even)},
               {"pays_off", result.speedup ? Json(name_of(result.pays_off)) : Json()},
               {"speedup_over_box_loop", json_of(result.over_box_loop)}});
  for (const auto& [name, seconds] : result.phase_seconds) json["phase_seconds"][name] = seconds;
  if (ranks::count() > 1 && result.timed())
    json["ranks"] = {{"message_seconds", result.typical.message_seconds},
                     {"imbalance", result.typical.imbalance}};
  if (const auto& balance = result.description.balance)
    json["balance"] = {{"imbalance", balance->imbalance},
                       {"cut_bytes", balance->cut_bytes},
                       {"critical_path_seconds", balance->critical_path_seconds},
                       {"predicted_seconds", balance->predicted_seconds}};
  return json;
}

void add_results(const Comparison& comparison, Json& json) {
  for (const char* list : {"results", "references", "skipped"}) json.emplace(list, Json::array());
  for (const Result& result : comparison.results)
    json["results"].push_back(result_json(result, comparison));
  for (const Result& reference : comparison.references)
    json["references"].push_back(timing_json(reference, comparison));
  const WorkloadChoice& workload = *comparison.workload;
  for (const Skipped& skipped : comparison.skipped)
    json["skipped"].push_back({{"id", result_id(workload.label, skipped.name(), skipped.kernel)},
                               {"workload", workload.name},
                               {"strategy", skipped.strategy},
                               {"kernel", name_of(skipped.kernel)},
                               {"policy", name_of(skipped.policy)},
                               {"reason", skipped.reason},
                               {"failed", skipped.failed}});
}

Json winner_json(const Winner& winner) {
  return {
      {"best", or_null(winner.best)},
      {"tied", winner.tied},
      {"inconclusive", winner.inconclusive},
      {"samples_to_settle", winner.inconclusive.empty() ? Json() : Json(winner.samples_to_settle)}};
}

Json verdict_json(const Comparison& comparison) {
  const Verdict& verdict = comparison.verdict;
  Json json{{"workload", comparison.workload->name}, {"label", comparison.workload->label}};
  json.update(winner_json(verdict.overall));
  const Contenders found(comparison);
  const auto id_of = [](const Result* result) {
    return result != nullptr ? Json(result->id) : Json();
  };
  json.update({{"separate", id_of(found.separate)},
               {"usual", id_of(found.usual)},
               {"own", id_of(found.own)},
               {"library", id_of(found.library)},
               {"lambda", winner_json(verdict.lambda)},
               {"tuned", winner_json(verdict.tuned)},
               {"text", verdict.text},
               {"detail", verdict.detail}});
  for (const Comparison& level : comparison.levels) {
    Json& entry = json["levels"].emplace_back(verdict_json(level));
    entry["level"] = *level.level;
    add_results(level, entry);
  }
  return json;
}

Json workload_json(const Comparison& comparison, const Machine& machine) {
  const Traits& traits = comparison.traits;
  Json json{{"workload", comparison.workload->name},
            {"label", comparison.workload->label},
            {"data_bytes", comparison.footprint.data},
            {"setup_seconds", comparison.setup_seconds},
            {"unit", traits.unit},
            {"items", traits.items},
            {"limit_bytes_per_second",
             comparison.limit_bandwidth > 0 ? Json(comparison.limit_bandwidth) : Json()},
            {"checks", traits.checks},
            {"notes", notes_on(comparison, machine)}};
  for (const PhaseBound& bound : phase_bounds(comparison))
    json["phases"].push_back({{"name", bound.demand.name},
                              {"bytes", bound.demand.bytes},
                              {"flops", bound.demand.flops},
                              {"launch_seconds", bound.launch_seconds},
                              {"memory_seconds", bound.memory_seconds},
                              {"arithmetic_seconds", bound.arithmetic_seconds},
                              {"separate_bound_by", bound.when_separate()},
                              {"fused_bound_by", bound.when_fused()}});
  if (!traits.partition_counts.empty()) json["partition_counts"] = traits.partition_counts;
  return json;
}

Json span_json(const TraceSpan& span, const Timeline& timeline, int process) {
  const bool alone = span.tasks == 1;
  Json json{{"name", span.tasks == 0 ? "graph" : timeline.phases[span.task.phase]},
            {"ph", "X"},
            {"pid", process},
            {"tid", span.row + 1},
            {"ts", span.start * 1e6},
            {"dur", (span.end - span.start) * 1e6}};
  if (span.tasks > 1) json["args"]["tasks"] = span.tasks;
  if (alone && span.task.partition != no_partition) json["args"]["partition"] = span.task.partition;
  return json;
}

constexpr std::size_t most_drawn = 20'000;

struct Colouring {
  const Layout& layout;
  std::string meaning;
  std::vector<int> parts;  // of each box
};

Colouring colouring_of(const Report& report) {
  const Layout& layout = report.the_case.layout;
  if (const Share* share = layout.share()) return {layout.whole(), "rank", share->owners};
  for (const Comparison& comparison : report.outcome.comparisons) {
    const Result* dealt = fastest(
        comparison.results, [](const Result& result) { return bool(result.description.balance); });
    if (dealt != nullptr)
      return {layout, "instance of " + dealt->id, dealt->description.balance->assignment};
  }
  Colouring by_level{layout, "level", {}};
  for (const Partition& partition : layout.partitions()) by_level.parts.push_back(partition.level);
  return by_level;
}

// Goes through the middle cell of the median box on the finest level, so that it shows every level.
double height_of_plane(const Layout& layout) {
  const auto widths = layout.cell_widths();
  std::vector<double> middles;
  for (int level = layout.level_count() - 1; middles.empty(); --level) {
    for (const int p : layout.partitions_on(level)) {
      const std::int64_t k = layout[p].box.lo[2] + layout[p].box.extent(2) / 2;
      middles.push_back((static_cast<double>(k) + 0.5) * widths[level][2]);
    }
  }
  std::sort(middles.begin(), middles.end());
  return middles[middles.size() / 2];
}

// What scripts/report draws: the boxes that one plane cuts, each with its rank, instance or level.
Json picture_json(const Report& report) {
  const Colouring colouring = colouring_of(report);
  const Layout& layout = colouring.layout;
  const auto widths = layout.cell_widths();
  const double height = height_of_plane(layout);
  Json boxes = Json::array();
  for (int p = 0; p < layout.size() && boxes.size() < most_drawn; ++p) {
    const Partition& partition = layout[p];
    const auto lo = [&](int axis) {
      return static_cast<double>(partition.box.lo[axis]) * widths[partition.level][axis];
    };
    const auto end = [&](int axis) {
      return static_cast<double>(partition.box.hi[axis] + 1) * widths[partition.level][axis];
    };
    if (layout.dimensions() < 3 || (lo(2) <= height && height < end(2)))
      boxes.push_back({partition.level, colouring.parts[p], lo(0), lo(1), end(0), end(1)});
  }
  return {{"coloured_by", colouring.meaning},
          {"k", layout.dimensions() == 3 ? Json(height) : Json()},
          {"complete", boxes.size() < most_drawn},
          {"boxes", boxes}};
}

}  // namespace

void write_json(std::ostream& out, const Report& report) {
  Json json{{"format", json_format},
            {"partita", build().version},
            {"partial", report.outcome.interrupted_by != 0},
            {"machine", json_of(report.machine)},
            {"layout", json_of(report.the_case.all_boxes())},
            {"input", report.the_case.source},
            {"source", source_json(report.the_case)},
            {"notes", notes_on(report)}};
  for (const Comparison& comparison : report.outcome.comparisons) {
    json["verdicts"].push_back(verdict_json(comparison));
    add_results(comparison, json);
    json["workloads"].push_back(workload_json(comparison, report.machine));
  }
  json["case"] = json_of(report.the_case.resolved);
  json["picture"] = picture_json(report);
  out << text_of(json, 1) << '\n';
}

// Written an event at a time: a large layout has hundreds of thousands.
void write_trace(std::ostream& out, const Report& report) {
  const char* separator = "\n";
  const auto write = [&](const Json& event) {
    out << std::exchange(separator, ",\n") << text_of(event);
  };
  int process = 0;
  const auto name = [&](const char* what, int row, const std::string& text) {
    write({{"name", what},
           {"ph", "M"},
           {"pid", process},
           {"tid", row + 1},
           {"args", {{"name", text}}}});
  };
  out << R"({"traceEvents": [)";
  for (const Comparison& comparison : report.outcome.comparisons) {
    for (const Timeline& timeline : comparison.timelines) {
      ++process;
      name("process_name", 0, timeline.id);
      std::set<int> rows;
      for (const TraceSpan& span : timeline.spans) {
        if (rows.insert(span.row).second)
          name("thread_name", span.row, timeline.row_name + " " + std::to_string(span.row));
        write(span_json(span, timeline, process));
      }
    }
  }
  out << "\n]}\n";
}

}  // namespace partita
