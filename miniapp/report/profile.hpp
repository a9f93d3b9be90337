// What `partita profile` writes.
#pragma once

#include <ostream>

#include "miniapp/profile/child.hpp"
#include "miniapp/profile/findings.hpp"

namespace partita {

struct ProfileReport {
  std::vector<std::string> command;  // empty if the records were read from a folder
  profile::Ending ending;
  profile::Profile profile;
  std::optional<profile::LaunchCost> cost;
  profile::Diagnosis diagnosis;
};

void write_text(std::ostream& out, const ProfileReport& report, bool full);
void write_json(std::ostream& out, const ProfileReport& report);

}  // namespace partita
