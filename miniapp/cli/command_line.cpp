#include "miniapp/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "miniapp/advise/sweep.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "partitions/text/text.hpp"

namespace partita {
namespace {

using Command = int (*)(const Request&, const Catalogue&, const Console&);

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

void add_timing_options(CLI::App& command, Request& request, const std::string& budget) {
  add_case_options(command, request);
  command.add_option("--budget", request.budget_seconds, budget)
      ->type_name("SECONDS")
      ->check([](const std::string& text) {
        return parse_real(text).value_or(0) > 0 ? "" : "must be a positive number";
      });
  command.add_flag("-q,--quiet", request.quiet, "Show no progress");
}

CLI::Option* add_list(CLI::App& command, const char* name, std::vector<int>& list,
                      const char* meaning) {
  return command.add_option(name, list, meaning)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("N,N...")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
}

CLI::App* add_run(CLI::App& app, Request& request) {
  CLI::App& run = *app.add_subcommand("run", "Check and time every strategy, and say which wins");
  add_timing_options(run, request,
                     "Leave out what would take longer; 60 if only the short report is wanted");
  run.add_flag("--full", request.full, "Print every result");
  run.add_option("--csv", request.csv, "Write a row for each result")->type_name("FILE");
  run.add_option("--trace", request.trace, "Write a timeline of an untimed step, for Perfetto")
      ->type_name("FILE");
  return &run;
}

CLI::App* add_advise(CLI::App& app, Request& request) {
  CLI::App& advise = *app.add_subcommand("advise", "Choose the block size and the pack size");
  add_timing_options(advise, request, "For the whole sweep; 60 by default");
  add_list(advise, "--blocks", request.blocks, "The sides of a block, such as 16,32,64");
  add_list(advise, "--packs", request.packs, "The boxes in a launch, such as 1,64,all")
      ->transform([](const std::string& pack) {
        return pack == "all" ? std::to_string(all_boxes_in_a_pack) : pack;
      });
  advise
      .add_option("--strategy", request.strategy,
                  "How your code launches now; for a deck, that code's way by default")
      ->check(CLI::IsMember({"separate", "padded", "team-per-box", "team-per-row", "fused"}));
  return &advise;
}

CLI::App* add_profile(CLI::App& app, Request& request) {
  CLI::App& profile = *app.add_subcommand(
      "profile", "Say where a Kokkos program's time goes: profile -- COMMAND...");
  profile.add_option("--json", request.json, "Write JSON; - is standard output")->type_name("FILE");
  profile.add_flag("--full", request.full, "Print every label");
  profile
      .add_option(
          "--fence-every", request.fence_interval,
          "On a GPU, time one in so many of a label's launches between Kokkos' fences; 0 for none")
      ->check(CLI::NonNegativeNumber.description(""));
  profile
      .add_option("--from", request.profile_folders,
                  "Read the folders that the profiler left, and run nothing")
      ->check(CLI::ExistingDirectory);
  profile.footer(
      "The command follows --. Its output and exit status pass through, and the report goes to "
      "standard error.");
  return &profile;
}

CLI::App* add_inspect(CLI::App& app, Request& request) {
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
  add_list(inspect, "--ranks", request.ranks,
           "Model a step on these rank counts, such as 2,64,4096")
      ->check(CLI::Range(1, static_cast<int>(limits::partitions)));
  const auto add_speed = [&](const char* name, double& value, const char* meaning) {
    inspect.add_option(name, value, meaning)->capture_default_str()->check(CLI::PositiveNumber);
  };
  add_speed("--latency", request.speeds.latency, "For the model: seconds for a message");
  add_speed("--bandwidth", request.speeds.bandwidth, "For the model: bytes a second into a rank");
  add_speed("--cell-rate", request.speeds.cell_rate, "For the model: cells a second on a rank");
  return &inspect;
}

CLI::App* add_tune(CLI::App& app, Request& request) {
  CLI::App& tune = *app.add_subcommand("tune", "Find the best strategy, policy and launch shape");
  add_timing_options(tune, request, "For the whole search; 60 by default");
  tune.add_option("-o,--output", request.case_file, "Write the tuned case")
      ->type_name("FILE")
      ->required();
  return &tune;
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

  const std::vector<std::pair<CLI::App*, Command>> commands{
      {add_run(app, request), run_command},
      {add_advise(app, request), advise_command},
      {add_profile(app, request), profile_command},
      {add_inspect(app, request), inspect_command},
      {add_tune(app, request), tune_command},
      {app.add_subcommand("info", "Describe this build and the machine"), info_command}};

  std::vector<std::string> own;
  const bool profiles = !arguments.empty() && arguments.front() == "profile";
  const auto dashes =
      profiles ? std::find(arguments.begin(), arguments.end(), "--") : arguments.end();
  if (dashes != arguments.end()) request.command.assign(dashes + 1, arguments.end());
  for (auto word = arguments.begin(); word != dashes; ++word)
    (word->rfind("--kokkos-", 0) == 0 && !profiles ? request.kokkos_arguments : own)
        .push_back(*word);
  std::reverse(own.begin(), own.end());  // as CLI11 wants them

  const auto fail = [&](const char* message, int status) {
    ranks::fail(status, [&] { console.errors << "partita: " << message << std::endl; });
    return status;
  };
  std::ostream nowhere(nullptr);
  const Console shown = ranks::self() == 0 ? console : Console{nowhere, nowhere};
  try {
    app.parse(own);
    const auto chosen = std::find_if(commands.begin(), commands.end(),
                                     [](const auto& command) { return command.first->parsed(); });
    return chosen->second(request, catalogue, shown);
  } catch (const CLI::CallForHelp&) {
    shown.out << app.help();
    // Not as a footer, since newer versions of CLI11 would wrap the table like a paragraph.
    if (app.get_subcommands().empty() || app.got_subcommand("run"))
      shown.out << '\n' << describe_options(catalogue);
    return exit_status::success;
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
  std::optional<ranks::World> world;  // under profile, a rank's place is the profiled program's
  if (argc < 2 || argv[1] != std::string_view("profile")) world.emplace();
  const int status = run_command_line({argv + 1, argv + argc}, catalogue, {std::cout, std::cerr});
  if (std::cout.flush() || status != exit_status::success) return status;
  std::cerr << "partita: standard output cannot be written\n";
  return exit_status::bad_input;
} catch (const std::runtime_error& error) {
  std::cerr << "partita: " << error.what() << '\n';
  return exit_status::failure;
}

}  // namespace partita
