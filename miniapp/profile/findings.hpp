// What a profile says about launches.
#pragma once

#include "miniapp/profile/profile.hpp"

namespace partita::profile {

// Of a kernel that does nothing, on this machine.
struct LaunchCost {
  Device device;
  double seconds;         // for each of many in a row
  double fenced_seconds;  // until a fence after it returns
};

struct Finding {
  std::string kind;
  std::optional<double> seconds;  // that are at stake, where they are known
  std::string text;
};

struct Diagnosis {
  std::string verdict;
  std::vector<Finding> findings;  // the largest first

  // Predictions, of one process's time. They need the launch cost.
  std::optional<double> seconds_after_fusing;
  std::vector<std::optional<double>> saved_by_run;
};

Diagnosis diagnose(const Profile& profile, const std::optional<LaunchCost>& cost);

// Safe for a terminal, and cut in the middle if it is longer than `longest`.
std::string shown_label(const std::string& label, std::size_t longest = 44);

}  // namespace partita::profile
