#include "miniapp/profile/profile.hpp"

#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <numeric>
#include <set>

#include "partitions/input_error.hpp"

namespace partita::profile {
namespace {

constexpr std::uint64_t first_version_with_fences = 20210623;  // Kokkos 3.5

double seconds_of(Nanoseconds time) { return 1e-9 * static_cast<double>(time); }

void add(Totals& sum, const Totals& more) {
  if (more.time > 0) sum.least = sum.time == 0 ? more.least : std::min(sum.least, more.least);
  sum.most = std::max(sum.most, more.most);
  for (const auto part : {&Totals::count, &Totals::repeats, &Totals::bytes, &Totals::time,
                          &Totals::fenced_count, &Totals::fenced_time})
    sum.*part += more.*part;
  for (int bin = 0; bin < Histogram::bins; ++bin)
    sum.durations.counts[bin] += more.durations.counts[bin];
}

std::vector<EntryNumber> kernels_of(const Entry& run, const Record& record) {
  std::vector<EntryNumber> kernels(run.label_size / sizeof(EntryNumber));
  std::copy_n(record.label_of(run).data(), kernels.size() * sizeof(EntryNumber),
              reinterpret_cast<char*>(kernels.data()));
  return kernels;
}

bool is_sound(const Entry& entry, const Record& record) {
  if (static_cast<int>(entry.kind) >= kinds || entry.label_start > Record::most_text ||
      entry.label_size > Record::most_text - entry.label_start ||
      entry.region >= record.entries_used || entry.next >= record.entries_used)
    return false;
  if (entry.kind != Kind::run) return true;
  const std::vector<EntryNumber> kernels = kernels_of(entry, record);
  return std::all_of(kernels.begin(), kernels.end(), [&](EntryNumber kernel) {
    return kernel < record.entries_used && record.entries[kernel].kind == Kind::kernel;
  });
}

// Null if the program was killed before it could start the record.
std::unique_ptr<Record> read_record(const std::filesystem::path& path) {
  auto record = std::make_unique<Record>();
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError({path.string()}, std::strerror(errno));
  const bool is_whole = bool(file.read(reinterpret_cast<char*>(record.get()), sizeof(Record)));
  if (record->format == 0) return nullptr;
  const auto sound = [&](const Entry& entry) { return is_sound(entry, *record); };
  if (!is_whole || record->format != Record::this_format ||
      record->entries_used > Record::most_entries ||
      !std::all_of(record->entries.begin(), record->entries.begin() + record->entries_used, sound))
    throw InputError({path.string()}, "is damaged, or is not from this version's profiler");
  record->process.back() = '\0';
  return record;
}

// The time loop lasts as long as the launches of the kernel that repeats and takes the most time.
class TimeLoop {
 public:
  explicit TimeLoop(const Record& record) {
    for (std::uint32_t n = kinds; n < record.entries_used; ++n) {
      const Entry& entry = record.entries[n];
      if (entry.kind == Kind::kernel && !is_kokkos_own(record.label_of(entry)) &&
          entry.totals.count >= fewest_steps &&
          (main_ == nullptr || time_of(entry) > time_of(*main_)))
        main_ = &entry;
    }
  }

  bool holds(const Entry& entry) const {
    if (main_ == nullptr || entry.totals.count < fewest_steps) return false;
    const Nanoseconds first = std::max(entry.first_time, main_->first_time);
    const Nanoseconds last = std::min(entry.last_time, main_->last_time);
    return last >= first && 3 * (last - first) >= main_->last_time - main_->first_time;
  }

 private:
  static constexpr std::uint64_t fewest_steps = 3;  // set-up and output may share a kernel

  static Nanoseconds time_of(const Entry& kernel) {
    return std::max(kernel.totals.time, kernel.totals.fenced_time);
  }

  const Entry* main_ = nullptr;
};

class Joiner {
 public:
  void add_record(const Record& record) {
    Process& process = processes_[record.process.data()];
    process.first_time = std::min(process.first_time, record.first_time);
    process.last_time = std::max(process.last_time, record.last_time);
    process.finalised |= record.finalised != 0;
    profile_.openmp_threads = std::max<int>(profile_.openmp_threads, record.openmp_threads);
    profile_.reports_fences |= record.tools_version >= first_version_with_fences;
    launched_ranks_ = std::max<int>(launched_ranks_, record.launched_ranks);

    const TimeLoop loop(record);
    std::array<bool, kinds> has{};
    for (std::uint32_t n = 0; n < record.entries_used; ++n) {
      const Entry& entry = record.entries[n];
      if (entry.totals.count == 0) continue;
      has[static_cast<int>(entry.kind)] = true;
      profile_.overflowed |= n < kinds;
      if (entry.kind == Kind::run)
        add_run(entry, record);
      else if (entry.kind == Kind::mark)
        marks_.emplace(record.label_of(entry));
      else
        add_events(entry, n < kinds ? "(other labels)" : record.label_of(entry), record, loop);
    }
    profile_.launching_threads += has[static_cast<int>(Kind::kernel)] ? 1 : 0;
    profile_.threads_with_runs += has[static_cast<int>(Kind::run)] ? 1 : 0;
  }

  Profile finish() && {
    for (const auto& [name, process] : processes_) {
      ++profile_.processes;
      profile_.unfinished_processes += process.finalised ? 0 : 1;
      profile_.seconds =
          std::max(profile_.seconds, seconds_of(process.last_time - process.first_time));
    }
    const std::array lists{&profile_.kernels, &profile_.regions, &profile_.fences,
                           &profile_.deep_copies, &profile_.allocations};
    for (const auto& [key, events] : events_)
      lists[static_cast<int>(std::get<Kind>(key))]->push_back(events);
    for (Events& kernel : profile_.kernels) kernel.launcher = launcher_of(kernel.label);
    profile_.missing_ranks = std::max(0, launched_ranks_ - profile_.processes);
    for (std::vector<Events>* list : lists)
      std::stable_sort(list->begin(), list->end(), [](const Events& a, const Events& b) {
        return std::tuple(a.seconds(), a.totals.repeats, a.totals.count) >
               std::tuple(b.seconds(), b.totals.repeats, b.totals.count);
      });
    for (const auto& [labels, run] : runs_) profile_.runs.push_back(run);
    std::stable_sort(profile_.runs.begin(), profile_.runs.end(),
                     [](const Run& a, const Run& b) { return a.seconds > b.seconds; });
    return std::move(profile_);
  }

 private:
  struct Process {
    Nanoseconds first_time = ~Nanoseconds{0};
    Nanoseconds last_time = 0;
    bool finalised = false;
  };

  void add_events(const Entry& entry, std::string_view label, const Record& record,
                  const TimeLoop& loop) {
    Totals totals = entry.totals;
    if (entry.open_since > 0) totals.time += record.last_time - entry.open_since;
    if (!loop.holds(entry)) totals.repeats = 0;
    Events& events = events_[{entry.kind, std::string(label), entry.device}];
    const bool is_first = events.totals.count == 0;
    add(events.totals, totals);
    events.in_time_loop |= loop.holds(entry);
    if (!is_first) return;
    events.label = label;
    events.device = entry.device;
    events.reduces = entry.reduces;
    events.region = record.label_of(record.entries[entry.region]);
    events.next = record.label_of(record.entries[entry.next]);
    events.last_time = entry.last_time - record.first_time;
  }

  Events::Launcher launcher_of(const std::string& label) const {
    using Launcher = Events::Launcher;
    if (marks_.count("partita::chain " + label) > 0) return Launcher::chain;
    return is_library_own(label) || marks_.count("partita::fused " + label) > 0 ? Launcher::library
                                                                                : Launcher::kokkos;
  }

  // A loop is the same one wherever in its sequence it was first noticed.
  void add_run(const Entry& entry, const Record& record) {
    std::vector<std::string> labels;
    for (const EntryNumber kernel : kernels_of(entry, record))
      labels.emplace_back(record.label_of(record.entries[kernel]));
    if (labels.empty()) return;
    std::vector<std::string> sorted = labels;
    std::sort(sorted.begin(), sorted.end());
    Run& run = runs_.try_emplace({sorted, entry.device}, Run{labels, entry.device}).first->second;
    run.launches += static_cast<std::int64_t>(entry.totals.count);
    run.repeats += static_cast<std::int64_t>(entry.totals.repeats);
    run.seconds += seconds_of(entry.totals.time);
  }

  Profile profile_;
  std::map<std::string, Process> processes_;
  std::map<std::tuple<Kind, std::string, Device>, Events> events_;
  std::set<std::string> marks_;
  int launched_ranks_ = 0;
  std::map<std::pair<std::vector<std::string>, Device>, Run> runs_;
};

}  // namespace

double Events::host_seconds() const { return seconds_of(totals.time); }

std::optional<double> Events::device_seconds() const {
  if (blocks(device)) return host_seconds();
  if (totals.fenced_count == 0) return std::nullopt;
  return seconds_of(totals.fenced_time) * static_cast<double>(totals.count) /
         static_cast<double>(totals.fenced_count);
}

double Events::quantile_seconds(double share) const {
  const auto& counts = totals.durations.counts;
  double wanted = share * std::accumulate(counts.begin(), counts.end(), 0.0);
  int bin = 0;
  for (; bin + 1 < Histogram::bins && wanted > static_cast<double>(counts[bin]); ++bin)
    wanted -= static_cast<double>(counts[bin]);
  const Nanoseconds middle = (Histogram::start_of(bin) + Histogram::start_of(bin + 1)) / 2;
  return seconds_of(std::min(std::max(middle, totals.least), totals.most));
}

// Kokkos' own kernels do not count, since a GPU program launches many of those on its host.
Device Profile::busiest_device() const {
  std::map<Device, std::uint64_t> launches{{Device::serial, 0}};
  for (const Events& kernel : kernels)
    launches[kernel.device] += is_kokkos_own(kernel.label) ? 0 : kernel.totals.count;
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(launches.begin(), launches.end(), fewer)->first;
}

Totals sum_of(const std::vector<Events>& list) {
  Totals sum{};
  for (const Events& events : list) add(sum, events.totals);
  return sum;
}

std::string name_of(Device device) {
  constexpr std::array names{"serial",        "openmp", "cuda",    "hip",
                             "openmp-target", "hpx",    "threads", "sycl"};
  const auto number = static_cast<std::size_t>(device);
  return number < names.size() ? names[number] : "unknown";
}

std::vector<std::filesystem::path> records_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> records;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    if (file.path().extension() == record_extension) records.push_back(file.path());
  std::sort(records.begin(), records.end());
  return records;
}

Profile read_profile(const std::vector<std::filesystem::path>& records) {
  Joiner joiner;
  for (const std::filesystem::path& path : records)
    if (const auto record = read_record(path)) joiner.add_record(*record);
  return std::move(joiner).finish();
}

}  // namespace partita::profile
