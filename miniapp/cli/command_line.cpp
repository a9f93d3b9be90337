#include "miniapp/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita {
namespace {

void add_case_options(CLI::App& command, Request& request) {
  command
      .add_option("INPUT", request.input,
                  "A YAML case, an input deck, a layout file, or a plotfile or checkpoint folder")
      ->required();
  command
      .add_option(
          "--set", request.overrides,
          "Change the case, as in workloads.sieve.to=1e10 or meshblock/nx1=32; may be repeated")
      ->type_name("KEY=VALUE")
      ->expected(1)
      ->allow_extra_args(false)
      ->take_all();
  command.add_option("--json", request.json, "Write JSON; - is standard output")->type_name("FILE");
}

}  // namespace

int run_command_line(const std::vector<std::string>& arguments, const Catalogue& catalogue,
                     const Console& console) {
  Request request;
  CLI::App app(
      "Partita compares ways to launch many small, uneven kernels on your layout and machine.",
      "partita");
  app.require_subcommand(1);
  app.set_version_flag("--version", "partita " + build().version);
  app.footer(
      "Arguments that start with --kokkos- go to Kokkos.\n"
      "Exit status: 0 success, 1 a wrong answer, 2 bad input, 3 too little memory or a backend "
      "failure.");

  CLI::App& run = *app.add_subcommand("run", "Check and time every strategy, and say which wins");
  add_case_options(run, request);
  run.add_option("--csv", request.csv, "Write a row for each result")->type_name("FILE");
  run.add_option("--trace", request.trace, "Write a timeline of an untimed step, for Perfetto")
      ->type_name("FILE");
  run.add_flag("-q,--quiet", request.quiet, "Show no progress");

  CLI::App& inspect = *app.add_subcommand("inspect", "Describe the layout without running it");
  add_case_options(inspect, request);
  inspect.add_option("--parts", request.parts, "Compare the partitioners for this many parts")
      ->check(CLI::Range(1, most_instances));
  inspect.add_option("--dot", request.dot, "Write a step's task graph for Graphviz")
      ->type_name("FILE");
  inspect.add_option("--boxes", request.boxes, "Write the layout as a table of boxes")
      ->type_name("FILE");

  inspect.add_option("--case", request.case_file, "Write a YAML case that lists every box")
      ->type_name("FILE");
  inspect
      .add_option("--ranks", request.ranks, "Model a step on these rank counts, such as 2,64,4096")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, static_cast<int>(limits::partitions)));
  const auto add_speed = [&](const char* name, double& value, const char* meaning) {
    inspect.add_option(name, value, meaning)->capture_default_str()->check(CLI::PositiveNumber);
  };
  add_speed("--latency", request.speeds.latency, "For the model: seconds for a message");
  add_speed("--bandwidth", request.speeds.bandwidth, "For the model: bytes a second into a rank");
  add_speed("--cell-rate", request.speeds.cell_rate, "For the model: cells a second on a rank");

  CLI::App& tune = *app.add_subcommand("tune", "Find the best strategy, policy and launch shape");
  add_case_options(tune, request);
  tune.add_option("-o,--output", request.case_file, "Write the tuned case")
      ->type_name("FILE")
      ->required();
  tune.add_option("--budget", request.budget_seconds, "Seconds for the whole search")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  tune.add_flag("-q,--quiet", request.quiet, "Show no progress");

  app.add_subcommand("info", "Describe this build and the machine");

  std::vector<std::string> own;
  for (const std::string& argument : arguments)
    (argument.rfind("--kokkos-", 0) == 0 ? request.kokkos_arguments : own).push_back(argument);
  std::reverse(own.begin(), own.end());  // as CLI11 wants them

  const auto fail = [&](const char* message, int status) {
    ranks::fail(status, [&] { console.errors << "partita: " << message << std::endl; });
    return status;
  };
  std::ostream nowhere(nullptr);
  const Console shown = ranks::self() == 0 ? console : Console{nowhere, nowhere};
  try {
    app.parse(own);
    return (run.parsed()       ? run_command
            : tune.parsed()    ? tune_command
            : inspect.parsed() ? inspect_command
                               : info_command)(request, catalogue, shown);
  } catch (const CLI::ParseError& error) {
    return app.exit(error, shown.out, shown.errors) == 0 ? exit_status::success
                                                         : exit_status::bad_input;
  } catch (const InputError& error) {
    return fail(error.what(), exit_status::bad_input);
  } catch (const Unsupported& error) {
    return fail(error.what(), exit_status::bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", exit_status::failure);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_status::failure);
  }
}

int run_program(int argc, char** argv, const Catalogue& catalogue) try {
  const ranks::World world;
  const int status = run_command_line({argv + 1, argv + argc}, catalogue, {std::cout, std::cerr});
  if (std::cout.flush() || status != exit_status::success) return status;
  std::cerr << "partita: standard output cannot be written\n";
  return exit_status::bad_input;
} catch (const std::runtime_error& error) {
  std::cerr << "partita: " << error.what() << '\n';
  return exit_status::failure;
}

}  // namespace partita
