#pragma once

#include <stdexcept>
#include <string>

namespace partita {

// Where a piece of input came from. Line 0 means the source as a whole.
struct Origin {
  std::string source;
  int line = 0;

  std::string text() const { return line > 0 ? source + ":" + std::to_string(line) : source; }
};

// A mistake in what the user gave us.
class InputError : public std::runtime_error {
 public:
  InputError(const Origin& origin, const std::string& cause)
      : std::runtime_error(origin.source.empty() ? cause : origin.text() + ": " + cause) {}
};

}  // namespace partita
