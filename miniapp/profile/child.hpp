#pragma once

#include <map>
#include <string>
#include <vector>

namespace partita::profile {

struct Ending {
  int status = 0;  // as a shell gives it
  int signal = 0;  // that killed it, if one did
};

// Runs a command with this process's streams, and its environment plus `variables`. Signals that
// ask this process to stop are passed on. Throws std::system_error if it cannot be started.
Ending run_child(std::vector<std::string> command, std::map<std::string, std::string> variables);

}  // namespace partita::profile
