#include "miniapp/profile/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/profile/groups.hpp"
#include "miniapp/support/units.hpp"
#include "miniapp/support/value.hpp"

namespace partita::profile {
namespace {

constexpr std::size_t most_findings = 5;
constexpr double finding_share = 0.02;  // of the time, to be worth a finding
constexpr double problem_share = 0.05;  // for launches to be a problem
constexpr std::uint64_t often = 10;

std::string in_quotes(const std::string& label) { return "'" + shown_label(label) + "'"; }

std::string times(std::uint64_t count) {
  return counted(static_cast<std::int64_t>(count), "time", "times");
}

std::string few_of(const std::vector<std::string>& labels) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const std::string& label : labels) add_once(names, in_quotes(label));
  if (const std::size_t count = names.size(); count > most_named) {
    names.resize(most_named);
    names.push_back(fmt::format("and {} more", count - most_named));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

class Doctor {
 public:
  Doctor(const Profile& profile, const std::optional<LaunchCost>& cost)
      : profile_(profile), cost_(cost) {
    for (const Events& kernel : profile.kernels) {
      in_kernels_ += kernel.seconds();
      if (kernel.launcher != Events::Launcher::kokkos) by_library_.kernels.push_back(&kernel);
    }
  }

  Diagnosis diagnose() && {
    double saved = 0;
    double work = 0;  // what is left of the runs
    for (const Run& run : profile_.runs) {
      const std::optional<double> saving =
          diagnosis_.saved_by_run.emplace_back(saved_by_fusing(run));
      if (!saving) continue;
      add("launches", *saving, describe(run, *saving));
      saved += *saving;
      work += run.seconds / profile_.threads_with_runs - *saving;
      if (never_pauses(run)) saved_if_not_steps_ += *saving;
    }
    if (cost_) {
      const double left = std::max(0.0, profile_.seconds - saved);
      diagnosis_.after_fusing = {left - std::min(left, work) * (1 - 1 / cost_->loop_gain), left};
    }
    find_exchange();
    find_chain();
    find_loose_launches();
    find_fences();
    find_copies();
    std::stable_sort(findings().begin(), findings().end(),
                     [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
    find_allocations();
    findings().resize(std::min(findings().size(), most_findings));
    diagnosis_.verdict = verdict(saved);
    return std::move(diagnosis_);
  }

 private:
  std::vector<Finding>& findings() { return diagnosis_.findings; }

  std::string with_share(double seconds) const {
    return fmt::format("{} ({})", as_seconds(seconds), percent(seconds / profile_.seconds));
  }

  void add(const char* kind, double seconds, const std::string& text) {
    if (seconds >= finding_share * profile_.seconds) findings().push_back({kind, seconds, text});
  }

  // `interval` is the host's time from one launch to the next. A launch that blocks costs its
  // overhead on top of its work. On a GPU the two overlap, and a short kernel's time is mostly the
  // latency of its first few threads, which fusing hides too.
  double saved_by_a_launch(const Events& kernel, double interval) const {
    const double each =
        kernel.device_seconds().value_or(0) / static_cast<double>(kernel.totals.count);
    if (blocks(kernel.device)) return std::min(cost_->seconds, each);
    const double work = std::max(0.0, each - cost_->fenced_seconds);
    const double work_when_fused = std::clamp(2 * (work - cost_->fenced_seconds), 0.0, work);
    const double launching = std::min(interval, 2 * cost_->seconds);  // the rest is the program's
    return std::max(launching, work) - work_when_fused;
  }

  // A launch of the library's covers all boxes, so what repeats it is the time loop.
  bool is_the_librarys(const Run& run) const {
    return std::any_of(by_library_.kernels.begin(), by_library_.kernels.end(),
                       [&](const Events* one) {
                         return std::count(run.labels.begin(), run.labels.end(), one->label) > 0;
                       });
  }

  // Threads and ranks launch side by side, so their savings do not add up.
  std::optional<double> saved_by_fusing(const Run& run) const {
    if (!cost_ || cost_->device != run.device) return std::nullopt;
    if (is_the_librarys(run)) return std::nullopt;
    const double boxes = static_cast<double>(run.launches) / static_cast<double>(run.labels.size());
    double for_a_box = 0;
    for (const Events& kernel : profile_.kernels)
      if (kernel.device == run.device)
        for_a_box +=
            saved_by_a_launch(kernel, run.seconds / static_cast<double>(run.launches)) *
            static_cast<double>(std::count(run.labels.begin(), run.labels.end(), kernel.label));
    return std::min(for_a_box * (boxes - static_cast<double>(run.repeats)), run.seconds) /
           profile_.threads_with_runs;
  }

  bool never_pauses(const Run& run) const { return run.repeats <= profile_.threads_with_runs; }

  std::string describe(const Run& run, double saved) const {
    const auto length = static_cast<std::int64_t>(run.labels.size());
    return fmt::format(
        "{} {} about {} in a row, {} launches in all at {} each. {}, fusing them is predicted to "
        "save {}.",
        few_of(run.labels), length > 1 ? "alternate" : "is launched",
        times(run.launches / length / std::max<std::int64_t>(run.repeats, 1)),
        with_commas(run.launches), as_seconds(run.seconds / static_cast<double>(run.launches)),
        never_pauses(run) ? "Nothing interrupts them, so they may be time steps. If they are boxes"
                          : "If these are boxes",
        with_share(saved));
  }

  std::string share_of(const Group& group) const {
    return fmt::format("{} of the time in kernels", percent(group.seconds() / in_kernels_));
  }

  void find_exchange() {
    const Group exchange = exchange_of(profile_);
    std::vector<std::string> names;
    for (const Group& group : groups_of(profile_))
      if (std::find_first_of(group.kernels.begin(), group.kernels.end(), exchange.kernels.begin(),
                             exchange.kernels.end()) != group.kernels.end())
        names.push_back(group.name);
    if (names.empty()) return;
    add("exchange", exchange.seconds() / profile_.launching_threads,
        fmt::format("The exchange of ghost cells takes {}, judging by the labels {}. partita::Halo "
                    "does each exchange in one launch for all boxes, and could take its place.",
                    share_of(exchange), few_of(names)));
  }

  // Counts only the kernels' own work, since other findings count what launching them costs.
  void find_chain() {
    const Group stretch = chainable_kernels(profile_);
    if (stretch.kernels.empty()) return;
    std::vector<std::string> labels;
    double work = stretch.seconds();
    for (const Events* kernel : stretch.kernels) {
      labels.push_back(kernel->label);
      if (cost_ && cost_->device == kernel->device)
        work -= static_cast<double>(kernel->totals.count) *
                (blocks(kernel->device) ? cost_->seconds : cost_->fenced_seconds);
    }
    add("chain", work / profile_.launching_threads,
        fmt::format("In the time loop, {} follow each other with no exchange between, and take {}. "
                    "If they pass arrays to each other, a partita::chain keeps those out of main "
                    "memory. partita::compare measures what that gains.",
                    few_of(labels), share_of(stretch)));
  }

  // Finds launches in no repeating sequence, as where labels hold a box's number, or where boxes
  // differ in their kernels.
  void find_loose_launches() {
    if (!cost_) return;
    double launches = 0;
    double overhead = 0;
    for (const Events& kernel : profile_.kernels) {
      if (kernel.device != cost_->device || is_kokkos_own(kernel.label) ||
          kernel.launcher != Events::Launcher::kokkos)
        continue;
      launches += static_cast<double>(kernel.totals.count);
      overhead +=
          static_cast<double>(kernel.totals.count) * saved_by_a_launch(kernel, cost_->seconds);
    }
    double loose = launches;
    for (const Run& run : profile_.runs)
      if (run.device == cost_->device) loose -= static_cast<double>(run.launches);
    if (loose < often * often) return;
    loose_seconds_ = overhead * loose / launches / profile_.launching_threads;
    add("other launches", loose_seconds_,
        fmt::format(
            "{} launches follow no sequence that repeats, and launching them takes about {}. "
            "If they come from a loop over boxes, fusing saves most of that.",
            with_commas(static_cast<std::int64_t>(loose)), with_share(loose_seconds_)));
  }

  // The wait in a fence is mostly the device's work. What is lost is the overlap with the next
  // launch.
  void find_fences() {
    if (!cost_ || blocks(cost_->device)) return;
    std::uint64_t fences = 0;
    const Events* commonest = nullptr;
    for (const Events& events : profile_.fences) {
      if (events.device != cost_->device) continue;
      fences += events.totals.count;
      if (commonest == nullptr || events.totals.count > commonest->totals.count)
        commonest = &events;
    }
    if (commonest == nullptr) return;
    const double idle = static_cast<double>(std::min(fences, sum_of(profile_.kernels).count)) *
                        (cost_->fenced_seconds - cost_->seconds) / profile_.launching_threads;
    add("fences", idle,
        fmt::format("The device is fenced {}, most often by {}, and is predicted to idle for {} "
                    "after those. Launches on one instance run in order without a fence.",
                    times(fences), in_quotes(commonest->label), with_share(idle)));
  }

  void find_copies() {
    constexpr double small_bytes = 1e6;
    std::vector<Events> small;
    for (const Events& copies : profile_.deep_copies)
      if (static_cast<double>(copies.totals.bytes) <
          small_bytes * static_cast<double>(copies.totals.count))
        small.push_back(copies);
    const Events all{"", {}, sum_of(small)};
    if (all.totals.count < often * often) return;
    const double seconds = all.host_seconds() / std::max(profile_.launching_threads, 1);
    add("deep copies", seconds,
        fmt::format(
            "{} small deep copies, of {} on average and above all to {}, take {}. One "
            "kernel can do many such copies, as partita::Halo does for ghost cells.",
            with_commas(static_cast<std::int64_t>(all.totals.count)),
            as_bytes(static_cast<double>(all.totals.bytes) / static_cast<double>(all.totals.count)),
            in_quotes(small.front().label), with_share(seconds)));
  }

  void find_allocations() {
    const std::uint64_t repeats = sum_of(profile_.allocations).repeats;
    if (profile_.allocations.empty() || profile_.allocations.front().totals.repeats < often) return;
    findings().push_back(
        {"allocations", std::nullopt,
         fmt::format(
             "Memory is freed and allocated again between launches {}, most often for {}. "
             "Kokkos does not tell a tool how long that takes. Keep such Views from step to "
             "step.",
             times(repeats), in_quotes(profile_.allocations.front().label))});
  }

  // The time that remains after fusing. It is given only for a GPU, since on a CPU it depends on
  // the program's loops, which a tool cannot see.
  std::string what_is_left() const {
    if (blocks(cost_->device)) return "";
    return fmt::format(
        " That leaves {}, if short kernels leave most of the GPU idle, which partita::compare "
        "checks.",
        as_seconds(diagnosis_.after_fusing->seconds()));
  }

  std::string on_launches(double saved) const {
    if (!cost_)
      return fmt::format(
          "To predict what fusing their launches would save, run a Partita that is built for {}, "
          "on "
          "the same machine.",
          name_of(profile_.busiest_device()));
    const double problem = problem_share * profile_.seconds;
    if (saved < problem && saved + loose_seconds_ >= problem)
      return fmt::format("Launching takes about {}, but too little of it repeats for a prediction.",
                         with_share(saved + loose_seconds_));
    if (saved < problem) return "Launching them costs little, so any gain lies in their own work.";
    return fmt::format(
        "{} is predicted to save {}.{}",
        saved - saved_if_not_steps_ < problem
            ? "If the launches that repeat are for boxes and not for time steps, fusing them"
            : "By itself, fusing the launches of all boxes",
        with_share(saved), what_is_left());
  }

  std::string verdict(double saved) const {
    if (profile_.kernels.empty()) return "The program launched no kernel.";
    const Group longest = groups_of(profile_).front();
    const bool uses_library = by_library_.seconds() > problem_share * in_kernels_;
    return fmt::format("Kernels take {} of the program's {}, and the most goes to {}. {}{}",
                       as_seconds(in_kernels_ / profile_.launching_threads),
                       as_seconds(profile_.seconds), in_quotes(longest.name), on_launches(saved),
                       uses_library
                           ? fmt::format(" The library already launches {}.", share_of(by_library_))
                           : "");
  }

  const Profile& profile_;
  const std::optional<LaunchCost>& cost_;
  Diagnosis diagnosis_;
  double in_kernels_ = 0;
  Group by_library_;
  double saved_if_not_steps_ = 0;
  double loose_seconds_ = 0;
};

}  // namespace

Diagnosis diagnose(const Profile& profile, const std::optional<LaunchCost>& cost) {
  return Doctor(profile, cost).diagnose();
}

std::string shown_label(const std::string& label, std::size_t longest) {
  const auto start_of_character = [&](std::size_t at) {
    while (at > 0 && (label[at] & 0xC0) == 0x80) --at;
    return at;
  };
  std::string shown = label.empty() ? "(no label)" : label;
  if (label.size() > longest)
    shown = label.substr(0, start_of_character(longest / 2)) + "..." +
            label.substr(start_of_character(label.size() - longest / 2 + 3));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return shown;
}

}  // namespace partita::profile
