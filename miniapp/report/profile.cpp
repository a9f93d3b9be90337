#include "miniapp/report/profile.hpp"

#include <fmt/format.h>

#include <cstring>

#include "miniapp/profile/groups.hpp"
#include "miniapp/report/json_values.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

using profile::Events;
using profile::shown_label;

constexpr const char* never_loaded =
    "the command never loaded the profiler. It uses no Kokkos, or ended before Kokkos::initialize; "
    "or its Kokkos was built with Kokkos_ENABLE_LIBDL=OFF; or a launcher did not pass on the "
    "environment, or ran it on a node that does not share the working folder";

std::string count_text(std::uint64_t count) {
  return with_commas(static_cast<std::int64_t>(count));
}

std::vector<std::string> notes_on(const ProfileReport& report) {
  const profile::Profile& profile = report.profile;
  std::vector<std::string> notes;
  if (report.ending.signal != 0)
    notes.push_back(fmt::format("the command was killed by signal {} ({})", report.ending.signal,
                                strsignal(report.ending.signal)));
  if (profile.processes == 0) return notes;
  if (profile.unfinished_processes > 0)
    notes.push_back(
        fmt::format("PARTIAL: {} never called Kokkos::finalize; this is what had been gathered",
                    counted(profile.unfinished_processes, "process", "processes")));
  if (profile.missing_ranks > 0)
    notes.push_back(fmt::format(
        "PARTIAL: {} of {} ranks left no record; their nodes must share the working folder, and "
        "the launcher must pass on the KOKKOS_ and PARTITA_ variables",
        profile.missing_ranks, profile.missing_ranks + profile.processes));
  if (profile.launching_threads > 1)
    notes.emplace_back(
        "the tables add up over threads and processes; the findings are for one of them");
  if (!profile.reports_fences)
    notes.emplace_back("Kokkos 3.4 does not report its fences to a tool");
  if (profile.overflowed)
    notes.emplace_back("there were too many labels, and the later ones count as '(other labels)'");
  if (std::any_of(profile.kernels.begin(), profile.kernels.end(),
                  [](const Events& kernel) { return !kernel.device_seconds(); }))
    notes.emplace_back(
        "some launches were never fenced, so their time is the host's alone, and a saving on them "
        "is an upper bound; --fence-every 251 times them, unless the program captures a stream");
  return notes;
}

// A list's table, of which only the first rows are shown unless it is `full`.
class EventTables {
 public:
  EventTables(std::ostream& out, bool full) : out_(out), full_(full) {}

  void print(const std::vector<Events>& list, std::size_t most, TableRow header,
             const std::function<TableRow(const Events&)>& cells_of) const {
    if (list.empty()) return;
    const std::size_t shown = full_ ? list.size() : std::min(list.size(), most);
    if (shown < list.size()) header[0] += fmt::format(" ({} of {})", shown, list.size());
    std::vector<TableRow> rows{header};
    for (std::size_t n = 0; n < shown; ++n) {
      TableRow& row = rows.emplace_back(cells_of(list[n]));
      row.insert(row.begin(),
                 {shown_label(list[n].label, full_ ? 200 : 40), count_text(list[n].totals.count)});
    }
    print_table(out_ << '\n', rows, "<" + std::string(header.size() - 1, '>'));
  }

 private:
  std::ostream& out_;
  bool full_;
};

TableRow kernel_cells(const Events& kernel) {
  return {as_seconds(kernel.seconds()),
          blocks(kernel.device) ? "" : as_seconds(kernel.host_seconds()),
          as_seconds(kernel.quantile_seconds(0.1)), as_seconds(kernel.quantile_seconds(0.5)),
          as_seconds(kernel.quantile_seconds(0.9))};
}

void print_groups(std::ostream& out, const profile::Profile& profile, bool full) {
  constexpr std::size_t most_shown = 8;
  std::vector<profile::Group> groups = groups_of(profile);
  if (groups.size() == profile.kernels.size()) return;
  double all = 0;
  for (const profile::Group& group : groups) all += group.seconds();
  if (!full && groups.size() > most_shown) groups.resize(most_shown);
  std::vector<TableRow> rows{
      {"kernels that belong together", "labels", "launches", "time", "share"}};
  for (const profile::Group& group : groups)
    rows.push_back({shown_label(group.name, full ? 200 : 40), count_text(group.kernels.size()),
                    count_text(group.launches()), as_seconds(group.seconds()),
                    percent(group.seconds() / all)});
  print_table(out << '\n', rows, "<>>>>");
}

void print_tables(std::ostream& out, const profile::Profile& profile, bool full) {
  const EventTables tables(out, full);
  const auto time = [](const Events& events) {
    return TableRow{as_seconds(events.host_seconds())};
  };
  const auto bytes = [](const Events& events) {
    return as_bytes(static_cast<double>(events.totals.bytes));
  };
  print_groups(out, profile, full);
  tables.print(profile.kernels, 8,
               {"kernel", "launches", "time", "submit", "a call: 10%", "median", "90%"},
               kernel_cells);
  tables.print(profile.regions, 4, {"region", "calls", "time"}, time);
  tables.print(profile.fences, 2, {"fence", "calls", "time"}, time);
  tables.print(profile.deep_copies, 2, {"deep copy to", "calls", "time", "size"},
               [&](const Events& copies) {
                 return TableRow{as_seconds(copies.host_seconds()), bytes(copies)};
               });
  std::vector<Events> in_loop;
  std::copy_if(profile.allocations.begin(), profile.allocations.end(), std::back_inserter(in_loop),
               [&](const Events& events) { return full || events.totals.repeats > 0; });
  tables.print(in_loop, 2, {"allocation", "calls", "in the time loop", "size"},
               [&](const Events& events) {
                 return TableRow{count_text(events.totals.repeats), bytes(events)};
               });
}

Json kernel_json(const Events& kernel) {
  const profile::Totals& totals = kernel.totals;
  return {{"label", kernel.label},
          {"backend", name_of(kernel.device)},
          {"launches", totals.count},
          {"seconds", kernel.seconds()},
          {"submit_seconds", kernel.host_seconds()},
          {"device_seconds", or_null(kernel.device_seconds())},
          {"call_seconds",
           {{"min", 1e-9 * static_cast<double>(totals.least)},
            {"p10", kernel.quantile_seconds(0.1)},
            {"median", kernel.quantile_seconds(0.5)},
            {"p90", kernel.quantile_seconds(0.9)},
            {"max", 1e-9 * static_cast<double>(totals.most)}}}};
}

Json group_json(const profile::Group& group) {
  std::vector<std::string> labels;
  labels.reserve(group.kernels.size());
  for (const Events* kernel : group.kernels) labels.push_back(kernel->label);
  return {{"name", group.name},
          {"labels", labels},
          {"launches", group.launches()},
          {"seconds", group.seconds()}};
}

Json calls_json(const Events& events) {
  return {
      {"label", events.label}, {"calls", events.totals.count}, {"seconds", events.host_seconds()}};
}

Json copies_json(const Events& events) {
  Json json = calls_json(events);
  json["bytes"] = events.totals.bytes;
  return json;
}

Json allocations_json(const Events& events) {
  return {{"label", events.label},
          {"calls", events.totals.count},
          {"in_time_loop", events.totals.repeats},
          {"bytes", events.totals.bytes}};
}

Json finding_json(const profile::Finding& finding) {
  return {{"kind", finding.kind}, {"seconds", or_null(finding.seconds)}, {"text", finding.text}};
}

template <class Item>
Json list_json(const std::vector<Item>& list, Json (*json_of_item)(const Item&)) {
  Json json = Json::array();
  for (const Item& item : list) json.push_back(json_of_item(item));
  return json;
}

}  // namespace

void write_text(std::ostream& out, const ProfileReport& report, bool full) {
  const profile::Profile& profile = report.profile;
  if (profile.processes > 0) {
    out << fmt::format(
        "\npartita profile: {} in {}, by {} in {}{}\n",
        counted(static_cast<std::int64_t>(sum_of(profile.kernels).count), "launch", "launches"),
        as_seconds(profile.seconds), counted(profile.launching_threads, "thread", "threads"),
        counted(profile.processes, "process", "processes"),
        report.cost ? "; an empty launch takes " + as_seconds(report.cost->seconds) : "");
    print_tables(out, profile, full);
    out << '\n';
  }
  for (const std::string& note : notes_on(report)) print_paragraph(out, "note: ", note);
  if (profile.processes == 0) return print_paragraph(out, "partita: ", never_loaded);
  print_paragraph(out, "", report.diagnosis.verdict);
  int number = 0;
  for (const profile::Finding& finding : report.diagnosis.findings)
    print_paragraph(out, fmt::format("  {}. ", ++number), finding.text);
}

void write_json(std::ostream& out, const ProfileReport& report) {
  const profile::Profile& profile = report.profile;
  const profile::Diagnosis& diagnosis = report.diagnosis;
  const std::optional<profile::AfterFusing>& left = diagnosis.after_fusing;
  Json runs = Json::array();
  for (const profile::Run& the_case : profile.runs)
    runs.push_back({{"labels", the_case.labels},
                    {"launches", the_case.launches},
                    {"repeats", the_case.repeats},
                    {"seconds", the_case.seconds},
                    {"predicted_saving", or_null(diagnosis.saved_by_run[runs.size()])}});
  const Json json{
      {"format", json_format},
      {"partita", build().version},
      {"command", report.command},
      {"status", report.command.empty() ? Json() : Json(report.ending.status)},
      {"partial", profile.is_partial()},
      {"processes", profile.processes},
      {"threads", profile.launching_threads},
      {"seconds", profile.seconds},
      {"launch_seconds", report.cost ? Json(report.cost->seconds) : Json()},
      {"predicted_seconds", left ? Json(left->seconds()) : Json()},
      {"predicted_range", left ? Json{left->least_seconds, left->most_seconds} : Json()},
      {"text", profile.processes > 0 ? diagnosis.verdict : never_loaded},
      {"findings", list_json(diagnosis.findings, finding_json)},
      {"notes", notes_on(report)},
      {"kernels", list_json(profile.kernels, kernel_json)},
      {"groups", list_json(groups_of(profile), group_json)},
      {"runs", runs},
      {"fences", sum_of(profile.fences).count},
      {"fences_reported", profile.reports_fences},
      {"fence_labels", list_json(profile.fences, calls_json)},
      {"regions", list_json(profile.regions, calls_json)},
      {"deep_copies", list_json(profile.deep_copies, copies_json)},
      {"allocations", list_json(profile.allocations, allocations_json)}};
  out << text_of(json, 1) << '\n';
}

}  // namespace partita
