#include "miniapp/cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>

#include "miniapp/backend/host.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/measure/memory.hpp"
#include "miniapp/report/exports.hpp"
#include "miniapp/report/inspection.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/report/tuning.hpp"
#include "miniapp/support/output_file.hpp"
#include "miniapp/support/units.hpp"
#include "partita/detail/stopwatch.hpp"
#include "partita/detail/text.hpp"

namespace partita {
namespace {

// The files that a command was asked to write, opened before its work begins.
template <class Findings>
class Outputs {
 public:
  using Writer = std::function<void(std::ostream&, const Findings&)>;

  explicit Outputs(const std::string& input) : taken_{std::filesystem::weakly_canonical(input)} {}

  // Picks the overload for these findings.
  void add(const std::string& name, void (*write)(std::ostream&, const Findings&)) {
    add_writer(name, write);
  }

  void add_writer(const std::string& name, Writer write) {
    if (name.empty() || ranks::self() != 0) return;
    std::error_code ignored;
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(name), ignored);
    if (name != "/dev/null" && std::count(taken_.begin(), taken_.end(), path) > 0)
      throw InputError({name}, "is the input or another output, and would be overwritten");
    taken_.push_back(path);
    files_.emplace_back(name, std::move(write));
    has_stdout_ = has_stdout_ || name == "-" || name == "/dev/stdout";
  }

  // The text comes first, so that a full disk loses no result; it gives way to an output on stdout.
  void write(const Findings& findings, const Console& console) {
    write_text(has_stdout_ ? console.errors : console.out, findings);
    for (auto& [file, write_format] : files_) {
      write_format(file.stream(), findings);
      file.commit();
    }
  }

 private:
  std::list<std::pair<OutputFile, Writer>> files_;
  std::vector<std::filesystem::path> taken_;
  bool has_stdout_ = false;
};

// Says nothing during a short run, and a line every few seconds during a long one.
Progress progress_on(std::ostream& out, bool quiet) {
  if (quiet) return [](const std::string& /*doing*/) {};
  constexpr double interval_seconds = 5;
  return [&out, started = Stopwatch(), last = 0.0](const std::string& doing) mutable {
    if (started.seconds() < last + interval_seconds) return;
    last = started.seconds();
    out << fmt::format("[{:4.0f} s] {}", last, doing) << std::endl;
  };
}

Memory available_memory() { return {free_host_bytes() / ranks::count_on_node(), free_gpu_bytes()}; }

int status_of(bool any_wrong, int signal) {
  if (any_wrong) return exit_status::wrong_answer;
  return signal != 0 ? exit_status::signalled + signal : exit_status::success;
}

template <class Entries>
std::string names_of(const Entries& entries) {
  std::string names;
  for (const auto& entry : entries) names += (names.empty() ? "" : ", ") + entry.name;
  return names;
}

}  // namespace

int run_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  Case run = read_case(request.input, request.overrides, catalogue);
  run.measure.trace = !request.trace.empty();
  require_disjoint(run.layout.whole());
  catch_interruptions();
  Outputs<Report> outputs(request.input);
  outputs.add(request.json, write_json);
  outputs.add(request.csv, write_csv);
  outputs.add(request.trace, write_trace);

  const Runtime runtime(request.kokkos_arguments);
  require_memory(run, available_memory());
  const Report report{run, machine(), run_case(run, progress_on(console.errors, request.quiet))};
  outputs.write(report, console);

  const std::vector<Comparison>& comparisons = report.outcome.comparisons;
  return status_of(
      std::any_of(comparisons.begin(), comparisons.end(), std::mem_fn(&Comparison::any_wrong)),
      report.outcome.interrupted_by);
}

int tune_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Case run = read_case(request.input, request.overrides, catalogue);
  require_disjoint(run.layout.whole());
  catch_interruptions();
  Outputs<Tuning> outputs(request.input);
  outputs.add(request.json, write_json);
  outputs.add_writer(request.case_file, [&](std::ostream& out, const Tuning& tuning) {
    write_tuned_case(out, tuning, std::filesystem::path(request.case_file).parent_path());
  });

  const Runtime runtime(request.kokkos_arguments);
  require_memory(run, available_memory());
  const Tuning tuning =
      tune(run, request.budget_seconds, progress_on(console.errors, request.quiet));
  outputs.write(tuning, console);
  return status_of(std::any_of(tuning.workloads.begin(), tuning.workloads.end(),
                               [](const Tuned& tuned) { return !tuned.wrong.empty(); }),
                   tuning.interrupted_by);
}

int inspect_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const Case run = read_case(request.input, request.overrides, catalogue);
  Outputs<Inspection> outputs(request.input);
  outputs.add(request.json, write_json);
  outputs.add(request.dot, [](std::ostream& out, const Inspection& inspection) {
    write_dot(out, *inspection.graph);
  });
  outputs.add(request.boxes, write_boxes);
  outputs.add(request.case_file, write_case);

  Inspection inspection{run, summarise(run.layout), {}, {}};
  const bool wants_graph = request.parts > 0 || !request.dot.empty();
  if (wants_graph || !request.ranks.empty()) require_disjoint(run.layout.whole());
  if (wants_graph) inspection.graph = inspect_graph(run, request.parts);
  if (!request.ranks.empty()) inspection.model = model_ranks(run, request.ranks, request.speeds);
  outputs.write(inspection, console);
  return exit_status::success;
}

int info_command(const Request& request, const Catalogue& catalogue, const Console& console) {
  const auto print = [&](const char* name, const std::string& text) {
    print_paragraph(console.out, fmt::format("{:<16}", name), text);
  };
  print("partita", build().version);
  print("backend", build().backend == "hip" ? "hip (compiled and linked in CI, but never run)"
                                            : build().backend);
  print("Kokkos", build().kokkos);
  print("Kokkos Kernels", build().kokkos_kernels ? "yes" : "no: the library triad is left out");
  print("MPI", ranks::built_with_mpi() ? "yes" : "no");
  print("compiler", build().compiler + " " + build().flags);
  print("workloads", names_of(catalogue.workloads));
  print("strategies", names_of(catalogue.strategies));
  print("policies", fmt::format("{}", fmt::join(policy_names(), ", ")));
  print("partitioners", fmt::format("{}", fmt::join(partitioner_names(), ", ")));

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
