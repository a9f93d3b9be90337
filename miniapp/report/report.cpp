// What the formats have in common.
#include "miniapp/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "miniapp/support/units.hpp"

namespace partita {
namespace {

bool is_assumption(const std::string& note) { return note.find("ASSUMED") != std::string::npos; }

std::vector<std::string> own_settings(const Layout& layout) {
  const MeshOptions& mesh = layout.mesh();
  std::vector<std::string> facts;
  if (mesh.ghosts) facts.push_back(counted(*mesh.ghosts, "ghost cell", "ghost cells"));
  if (mesh.periodic) {
    std::vector<char> axes;
    for (int axis = 0; axis < layout.dimensions(); ++axis)
      if ((*mesh.periodic)[axis]) axes.push_back("ijk"[axis]);
    facts.push_back(axes.empty() ? "not periodic"
                                 : fmt::format("periodic along {}", fmt::join(axes, ", ")));
  }
  if (mesh.pack_size) facts.push_back("packs of " + counted(*mesh.pack_size, "block", "blocks"));
  if (layout.has_costs()) facts.emplace_back("a cost for each box");
  return facts;
}

// Results are named if they are all that their strategy had, and otherwise counted.
Names left_out_of(const Comparison& comparison) {
  Names strategies;
  int other_results = 0;
  for (const Skipped& skipped : comparison.skipped) {
    if (skipped.reason != beyond_the_budget) continue;
    const auto same = [&](const Result& result) { return result.label == skipped.label; };
    if (fastest(comparison.results, same) == nullptr)
      add_once(strategies, skipped.label);
    else
      ++other_results;
  }
  Names left_out = comparison.left_out;
  if (other_results > 0)
    left_out.insert(left_out.begin(), counted(other_results, "result", "results") +
                                          " of strategies that have others");
  if (!strategies.empty())
    left_out.insert(left_out.begin(), fmt::format("{}", fmt::join(strategies, ", ")));
  if (std::any_of(comparison.levels.begin(), comparison.levels.end(),
                  [](const Comparison& level) { return !left_out_of(level).empty(); }))
    left_out.emplace_back("some results or rounds on single levels");
  return left_out;
}

std::string on_level(const Comparison& comparison) {
  return comparison.level ? fmt::format(" on level {}", *comparison.level) : "";
}

}  // namespace

std::string describe_machine(const Machine& machine) {
  const std::string ranks = machine.ranks > 1 ? fmt::format(", {} ranks", machine.ranks) : "";
  const std::string threads =
      (machine.ranks > 1 ? " of " : ", ") + counted(machine.threads, "thread", "threads");
  return fmt::format("{}{}{} ({}, Kokkos {})", machine.device, ranks, build().gpu ? "" : threads,
                     build().backend, build().kokkos);
}

void print_layout(std::ostream& out, const Case& the_case) {
  const Layout& layout = the_case.all_boxes();
  const auto levels = std::count_if(layout.levels().begin(), layout.levels().end(),
                                    [](const Level& level) { return level.boxes > 0; });
  const Share* share = layout.share();
  const std::string part = share == nullptr ? ""
                                            : fmt::format(", rank {}'s share of {}", share->rank,
                                                          counted(share->ranks, "rank", "ranks"));
  out << fmt::format("{}{}: {}, {}, {}-D, {}\n", the_case.source, part,
                     counted(layout.size(), "box", "boxes"),
                     counted(layout.cells(), "cell", "cells"), layout.dimensions(),
                     counted(levels, "level", "levels"));
  std::vector<std::string> facts = own_settings(layout);
  if (the_case.leaves_only) facts.insert(facts.begin(), "leaves only");
  if (!the_case.layout_format.empty())
    facts.insert(facts.begin(), "read as " + the_case.layout_format);
  if (!facts.empty()) out << fmt::format("{}\n", fmt::join(facts, "; "));
}

void print_skipped(std::ostream& out, const Comparison& comparison, bool failed) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Skipped& skipped : comparison.skipped)
    if (skipped.failed == failed)
      by_reason[skipped.reason].push_back(full_name(skipped.name(), skipped.kernel));
  for (const auto& [reason, names] : by_reason)
    print_paragraph(out, failed ? "  FAILED:  " : "  skipped: ",
                    fmt::format("{}{}: {}", fmt::join(names, ", "), on_level(comparison), reason));
}

void print_faults(std::ostream& out, const Comparison& comparison) {
  std::map<std::string, Names> ids_by_fault;
  for (const Result* result : comparison.all())
    if (result->wrong()) ids_by_fault[result->check->fault].push_back(result->id);
  for (const auto& [fault, ids] : ids_by_fault)
    print_paragraph(out, "  WRONG:   ",
                    fmt::format("{}{}: {}", fmt::join(ids, ", "), on_level(comparison), fault));
  print_skipped(out, comparison, true);
  for (const Comparison& level : comparison.levels) print_faults(out, level);
}

std::vector<KernelKind> kernels_in(const Comparison& comparison) {
  std::vector<KernelKind> found;
  for (const KernelKind kernel : {KernelKind::lambda, KernelKind::tuned})
    if (std::any_of(comparison.results.begin(), comparison.results.end(),
                    [&](const Result& result) { return result.kernel == kernel; }))
      found.push_back(kernel);
  return found;
}

std::string heading_of(KernelKind kernel, const Comparison& comparison) {
  const bool is_chain = comparison.workload->recipe.chain == kernel;
  return fmt::format("{} kernel{}:", name_of(kernel), is_chain ? ", a chain" : "");
}

std::vector<std::string> notes_on_data(const Comparison& comparison, const Machine& machine) {
  std::vector<std::string> notes = comparison.traits.notes;
  if (comparison.traits.bytes > 0 && comparison.footprint.data <= machine.cache_bytes)
    notes.push_back(
        fmt::format("the data fits in the {} cache, so these are not main-memory speeds",
                    as_bytes(machine.cache_bytes)));
  return notes;
}

std::vector<std::string> notes_on(const Comparison& comparison, const Machine& machine) {
  std::vector<std::string> notes = notes_on_data(comparison, machine);
  for (const Result& result : comparison.results)
    for (const std::string& note : result.description.notes) add_once(notes, note);
  return notes;
}

std::vector<std::string> notes_on(const Report& report) {
  std::vector<std::string> notes = report.the_case.warnings;
  if (report.outcome.interrupted_by != 0)
    notes.emplace_back(
        "PARTIAL: the run was interrupted, and these are the rounds that had finished");
  for (const Comparison& comparison : report.outcome.comparisons)
    if (const Names left_out = left_out_of(comparison); !left_out.empty())
      notes.push_back(fmt::format("{}: {}: {}", comparison.workload->label, beyond_the_budget,
                                  fmt::join(left_out, "; ")));
  if (report.machine.tool_loaded)
    notes.emplace_back("a Kokkos tool is loaded, and may fence around every launch");
  if (!build().gpu && report.machine.threads > 1 && !report.machine.threads_bound)
    notes.emplace_back(
        "threads are not pinned; for steadier times set OMP_PROC_BIND=spread OMP_PLACES=threads");
  if (!build().kokkos_kernels)
    notes.emplace_back("built without Kokkos Kernels, so the library triad is left out");
  return notes;
}

Rates rates_of(const Result& result, const Comparison& comparison) {
  Rates rates;
  if (!result.timed()) return rates;
  const double seconds = result.seconds().median;
  const double bytes = result.yardstick_bytes > 0 ? result.yardstick_bytes
                       : result.check             ? comparison.traits.bytes
                                                  : 0;
  if (result.check) rates.items_per_second = comparison.traits.items / seconds;
  if (bytes > 0) rates.bytes_per_second = bytes / seconds;
  if (bytes > 0 && comparison.limit_bandwidth > 0)
    rates.share_of_limit = bytes / seconds / comparison.limit_bandwidth;
  return rates;
}

void print_assumptions(std::ostream& out, const Report& report) {
  for (const std::string& note : notes_on(report))
    if (is_assumption(note)) print_paragraph(out, "note: ", note);
}

void print_other_notes(std::ostream& out, const Report& report) {
  for (const std::string& note : notes_on(report))
    if (!is_assumption(note)) print_paragraph(out, "note: ", note);
}

}  // namespace partita
