#include "miniapp/cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/backend/host.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/cli/outputs.hpp"
#include "miniapp/cli/progress.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/memory.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

constexpr double default_budget_seconds = 60;

Memory available_memory() {
  return {free_host_bytes() / ranks::count_on_node(), free_gpu_bytes() / ranks_on_own_gpu(),
          machine().gpu_shares_host_memory};
}

struct ExitCauses {
  bool any_wrong;
  int signal;
  bool all_written;
  bool any_failed;

  int status() const {
    if (any_wrong) return exit_status::wrong_answer;
    if (signal != 0) return exit_status::signalled + signal;
    if (!all_written) return exit_status::bad_input;
    return any_failed ? exit_status::failure : exit_status::success;
  }
};

template <class Items, class Test>
bool any_in(const Items& items, const Test& test) {
  return std::any_of(items.begin(), items.end(), test);
}

}  // namespace

int run_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Stopwatch reading;
  Case the_case = read_case(request.input, request.overrides, catalogue);
  // Whoever asks for every result, or for so many samples, gets them unless they set a budget.
  const bool only_summary =
      !request.full && request.json.empty() && request.csv.empty() && request.trace.empty();
  const bool has_default = only_summary && the_case.measure.stops_early();
  const Budget budget(
      request.budget_seconds.value_or(has_default ? default_budget_seconds : Budget::unlimited) -
      reading.seconds());
  the_case.measure.trace = !request.trace.empty();
  the_case.measure.only_summary = only_summary;
  the_case.measure.has_budget = request.budget_seconds.has_value();
  if (only_summary) the_case.measure.phases = false;
  require_disjoint(the_case.layout.whole());
  catch_interruptions();
  Report report{the_case, {}, {}};
  Outputs outputs(the_case.files, console);
  outputs.add(request.json, [&](std::ostream& out) { write_json(out, report); });
  outputs.add(request.csv, [&](std::ostream& out) { write_csv(out, report); });
  outputs.add(request.trace, [&](std::ostream& out) { write_trace(out, report); });
  outputs.add_those_of_workloads(the_case);

  const Runtime runtime(request.kokkos_arguments);
  require_memory(the_case, available_memory());
  report.machine = machine();
  report.outcome = run_case(the_case, budget.with_reserve(),
                            ProgressLine(console.errors, request.quiet).progress());
  const Outcome& outcome = report.outcome;
  const bool written = outputs.write([&](std::ostream& out) {
    request.full ? write_text(out, report) : write_summary(out, report);
  });
  for (const std::string& failure : outcome.unwritten)
    console.errors << "partita: " << failure << std::endl;
  return ExitCauses{any_in(outcome.comparisons, std::mem_fn(&Comparison::any_wrong)),
                    outcome.interrupted_by, written && outcome.unwritten.empty(),
                    any_in(outcome.comparisons, std::mem_fn(&Comparison::any_failed))}
      .status();
}

int tune_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Case the_case = read_case(request.input, request.overrides, catalogue);
  require_disjoint(the_case.layout.whole());
  catch_interruptions();
  Tuning tuning{the_case, {}};
  Outputs outputs(the_case.files, console);
  outputs.add(request.json, [&](std::ostream& out) { write_json(out, tuning); });
  outputs.add(request.case_file, [&](std::ostream& out) {
    write_tuned_case(out, tuning, std::filesystem::path(request.case_file).parent_path());
  });

  const Runtime runtime(request.kokkos_arguments);
  require_memory(the_case, available_memory());
  tune(tuning, request.budget_seconds.value_or(default_budget_seconds),
       ProgressLine(console.errors, request.quiet).progress());
  const bool found_nothing =
      !any_in(tuning.workloads, [](const Tuned& tuned) { return tuned.strategy != nullptr; });
  std::error_code ignored;
  if ((tuning.interrupted_by != 0 || found_nothing) &&
      std::filesystem::is_regular_file(request.case_file, ignored)) {
    outputs.cancel(request.case_file);
    console.errors << "partita: the search has no whole result, so " << request.case_file
                   << " is left as it was" << std::endl;
  }
  const bool written = outputs.write([&](std::ostream& out) { write_text(out, tuning); });
  return ExitCauses{
      any_in(tuning.workloads, [](const Tuned& tuned) { return !tuned.wrong.empty(); }),
      tuning.interrupted_by, written,
      any_in(tuning.workloads, [](const Tuned& tuned) { return !tuned.failures.empty(); })}
      .status();
}

int advise_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Budget budget(request.budget_seconds.value_or(default_budget_seconds));
  Sweep sweep = plan_sweep(
      {request.input, request.overrides, request.blocks, request.packs, request.strategy},
      catalogue);
  require_disjoint(sweep.present.layout.whole());
  catch_interruptions();
  Outputs outputs(sweep.present.files, console);
  outputs.add(request.json, [&](std::ostream& out) { write_json(out, sweep); });

  const Runtime runtime(request.kokkos_arguments);
  run_sweep(sweep, available_memory(), budget.with_reserve(),
            ProgressLine(console.errors, request.quiet).progress());
  const bool written = outputs.write([&](std::ostream& out) { write_text(out, sweep); });
  const bool any_valid =
      any_in(sweep.sizes, [](const BlockSize& size) { return size.the_case.has_value(); });
  return ExitCauses{!sweep.wrong.empty(), sweep.interrupted_by, written && any_valid,
                    !sweep.failures.empty() ||
                        any_in(sweep.series, [](const Series& one) { return one.points.empty(); })}
      .status();
}

int inspect_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Case the_case = read_case(request.input, request.overrides, catalogue);
  Inspection inspection{the_case, {}, {}, {}};
  Outputs outputs(the_case.files, console);
  outputs.add(request.json, [&](std::ostream& out) { write_json(out, inspection); });
  outputs.add(request.dot, [&](std::ostream& out) { write_dot(out, *inspection.graph); });
  outputs.add(request.boxes, [&](std::ostream& out) { write_boxes(out, inspection); });
  outputs.add(request.case_file, [&](std::ostream& out) {
    write_case(out, inspection, std::filesystem::path(request.case_file).parent_path());
  });

  inspection.summary = summarise(the_case.layout);
  const bool wants_graph = request.parts > 0 || !request.dot.empty();
  if (wants_graph || !request.ranks.empty()) require_disjoint(the_case.layout.whole());
  if (wants_graph) inspection.graph = inspect_graph(the_case, request.parts);
  if (!request.ranks.empty())
    inspection.model = model_ranks(the_case, request.ranks, request.speeds);
  const bool written = outputs.write([&](std::ostream& out) { write_text(out, inspection); });
  return written ? exit_status::success : exit_status::bad_input;
}

int info_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const auto print = [&](const char* name, const std::string& text) {
    print_paragraph(console.out, fmt::format("{:<16}", name), text);
  };
  const auto print_list = [&](const char* name, const Names& names) {
    print(name, fmt::format("{}", fmt::join(names, ", ")));
  };
  print("partita", build().version);
  print("backend", build().backend == "hip" ? "hip (compiled and linked in CI, but never run)"
                                            : build().backend);
  print("Kokkos", build().kokkos);
  print("Kokkos Kernels", build().kokkos_kernels ? "yes" : "no: the library triad is left out");
  print("METIS", why_unavailable("metis").empty() ? "yes" : "no: the partitioner metis is refused");
  print("MPI", ranks::built_with_mpi() ? "yes" : "no");
  print("compiler", build().compiler + " " + build().flags);
  print_list("workloads", names_in(catalogue.workloads));
  print_list("strategies", names_in(catalogue.strategies));
  print_list("policies", policy_names());
  print_list("partitioners", partitioner_names());
  console.out.flush();  // Kokkos may abort where there is no GPU

  const Runtime runtime(request.kokkos_arguments);
  const Machine found = machine();
  print("device", found.device);
  print("threads", with_commas(found.threads));
  print("cache", found.cache_bytes > 0 ? as_bytes(found.cache_bytes) : "unknown");
  print("free memory",
        as_bytes(free_host_bytes()) +
            (build().gpu ? " on the host, " + as_bytes(free_gpu_bytes()) + " on the GPU" : ""));
  return exit_status::success;
}

}  // namespace partita
