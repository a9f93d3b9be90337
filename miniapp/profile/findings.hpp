// Where a program's time goes, and what the library could do about it.
#pragma once

#include <cmath>

#include "miniapp/profile/profile.hpp"

namespace partita::profile {

// What launching costs on this machine. The times are of a kernel that does nothing.
struct LaunchCost {
  Device device;
  double seconds;         // for each of many in a row
  double fenced_seconds;  // until a fence after it returns
  double loop_gain = 1;   // on a CPU; see measure_loop_gain
};

struct Finding {
  std::string kind;
  std::optional<double> seconds;  // that are at stake, where they are known
  std::string text;
};

// A tool cannot see how much of a CPU's loop gain a kernel will have.
struct AfterFusing {
  double least_seconds;  // with all of it
  double most_seconds;   // with none

  // Anywhere between the two, this is wrong by the smallest factor.
  double seconds() const { return std::sqrt(least_seconds * most_seconds); }
};

struct Diagnosis {
  std::string verdict;
  std::vector<Finding> findings;  // the largest first

  // Predictions, of one process's time. They need the launch cost.
  std::optional<AfterFusing> after_fusing;
  std::vector<std::optional<double>> saved_by_run;
};

Diagnosis diagnose(const Profile& profile, const std::optional<LaunchCost>& cost);

// Safe for a terminal, and cut in the middle if it is longer than `longest`.
std::string shown_label(const std::string& label, std::size_t longest = 44);

}  // namespace partita::profile
