#include "miniapp/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace partita {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

ProgressLine::ProgressLine(std::ostream& out, bool quiet)
    : out_(out), quiet_(quiet), on_terminal_(&out == &std::cerr && isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (on_terminal_ && last_shown_ > 0) out_ << clear_line << std::flush;
}

Progress ProgressLine::progress() {
  return [this](const std::string& doing, std::optional<double> left) { show(doing, left); };
}

void ProgressLine::show(const std::string& doing, std::optional<double> seconds_left) {
  const double interval_seconds = on_terminal_ ? 0.5 : 10;
  if (quiet_ || started_.seconds() < last_shown_ + interval_seconds) return;
  last_shown_ = started_.seconds();
  const std::string left =
      seconds_left ? fmt::format(", about {:.0f} s more for this", std::max(1.0, *seconds_left))
                   : "";
  const std::string line = fmt::format("[{:4.0f} s{}] {}", last_shown_, left, doing);
  if (on_terminal_)
    out_ << clear_line << line.substr(0, 79) << std::flush;
  else
    out_ << line << std::endl;
}

}  // namespace partita
