#include <unistd.h>

#include <cstdlib>

#include "miniapp/backend/environment.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/cli/outputs.hpp"
#include "miniapp/profile/loop_gain.hpp"
#include "miniapp/report/profile.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

namespace fs = std::filesystem;

// Kokkos reads the first from 3.7 on, and only the second before that.
constexpr std::array tool_variables{"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};

// Beside the program in a build folder, and under lib in an installation.
fs::path profiler_library() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder.parent_path() / "lib"})
    if (fs::path library = place / "libpartita_profiler.so"; fs::exists(library)) return library;
  throw std::runtime_error("libpartita_profiler.so is neither in " + folder.string() +
                           " nor in the lib folder beside it");
}

// A job's nodes nearly always share its working folder, and seldom share TMPDIR.
fs::path place_for_records() {
  return access(".", W_OK) == 0 ? fs::current_path() : fs::absolute(fs::temp_directory_path());
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(place_for_records() / ".partita-profile-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), path_);
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::vector<fs::path> records_from(const std::vector<std::string>& folders) {
  std::vector<fs::path> records;
  for (const std::string& folder : folders) {
    const std::vector<fs::path> found = profile::records_in(fs::canonical(folder));
    if (found.empty()) throw InputError({folder}, "holds no record of the profiler");
    records.insert(records.end(), found.begin(), found.end());
  }
  std::sort(records.begin(), records.end());
  records.erase(std::unique(records.begin(), records.end()), records.end());
  return records;
}

double seconds_for_each(const std::function<void()>& launch) {
  constexpr int launches = 500;
  std::vector<double> samples(15);
  for (double& seconds : samples) {
    const Stopwatch stopwatch;
    for (int n = 0; n < launches; ++n) launch();
    fence_all();
    seconds = stopwatch.seconds() / launches;
  }
  return median_of(samples);
}

// On the program's backend and with its threads, if this build can do that.
std::optional<profile::LaunchCost> measure_launch_cost(const profile::Profile& profile) {
  using profile::Device;
  if (profile.kernels.empty()) return std::nullopt;
  const Device device = profile.busiest_device();
  if (name_of(device) != build().backend && (device != Device::serial || build().gpu))
    return std::nullopt;
  for (const char* variable : tool_variables) unsetenv(variable);
  if (const int threads = device == Device::serial ? 1 : profile.openmp_threads; threads > 0)
    setenv("KOKKOS_NUM_THREADS", std::to_string(threads).c_str(), 1);
  try {
    const Runtime runtime;
    profile::LaunchCost cost{device, seconds_for_each(empty_launch), seconds_for_each([] {
                               empty_launch();
                               fence_all();
                             })};
    // The machine may be busier now, but a launch cost no more than the program's quickest did.
    for (const profile::Events& kernel : profile.kernels)
      if (kernel.device == device && kernel.totals.count >= 100)
        cost.seconds = std::min(cost.seconds, kernel.quantile_seconds(0.1));
    if (blocks(device) && !profile.runs.empty())
      cost.loop_gain = profile::measure_loop_gain(cost.seconds);
    return cost;
  } catch (const std::runtime_error& /*no GPU here*/) {
    return std::nullopt;
  }
}

}  // namespace

int profile_command(const Request& request, const Catalogue& /*catalogue*/,
                    const Console& console) {
  if (launched_ranks() > 1 && !request.json.empty())
    throw Unsupported(
        "every rank would write the same file; to join the ranks, put the launcher after profile, "
        "as in: partita profile --json FILE -- mpirun -n 4 ./app");
  if (request.command.empty() == request.profile_folders.empty())
    throw Unsupported(
        "profile needs either a command, as in 'partita profile -- ./app', or --from");

  ProfileReport report{request.command, {}, {}, {}, {}};
  std::vector<fs::path> records = records_from(request.profile_folders);
  std::vector<fs::path> inputs = records;
  for (const std::string& word : request.command)
    if (std::error_code ignored; fs::is_regular_file(word, ignored)) inputs.emplace_back(word);
  // Standard output is the command's.
  const Console beside{request.command.empty() ? console.out : console.errors, console.errors};
  Outputs outputs(inputs, beside);
  outputs.add(request.json, [&](std::ostream& out) { write_json(out, report); });

  std::optional<TemporaryFolder> folder;
  if (!request.command.empty()) {
    std::map<std::string, std::string> variables{
        {profile::folder_variable, folder.emplace().path()}};
    if (request.fence_interval)
      variables[profile::fence_variable] = std::to_string(*request.fence_interval);
    for (const char* variable : tool_variables) variables[variable] = profiler_library();
    try {
      report.ending = profile::run_child(request.command, variables);
    } catch (const std::system_error& error) {
      console.errors << "partita: cannot run " << error.what() << std::endl;
      return error.code() == std::errc::no_such_file_or_directory ? exit_status::not_found
                                                                  : exit_status::cannot_run;
    }
    records = profile::records_in(folder->path());
  }
  report.profile = profile::read_profile(records);
  if (folder && launched_ranks() > 1) report.profile.missing_ranks = 0;  // each has its own report
  folder.reset();
  report.cost = measure_launch_cost(report.profile);
  report.diagnosis = diagnose(report.profile, report.cost);
  const bool written =
      outputs.write([&](std::ostream& out) { write_text(out, report, request.full); });
  return written || report.ending.status != 0 ? report.ending.status : exit_status::bad_input;
}

}  // namespace partita
