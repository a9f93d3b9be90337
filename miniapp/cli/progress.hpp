#pragma once

#include <ostream>

#include "miniapp/measure/budget.hpp"

namespace partita {

// Says nothing during short work. Then it keeps one line up to date on a terminal, and elsewhere
// adds a line every few seconds.
class ProgressLine {
 public:
  ProgressLine(std::ostream& out, bool quiet);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  Progress progress();

 private:
  void show(const std::string& doing, std::optional<double> seconds_left);

  std::ostream& out_;
  bool quiet_;
  bool on_terminal_;
  Stopwatch started_;
  double last_shown_ = 0;
};

}  // namespace partita
