#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace partita {

using Names = std::vector<std::string>;

inline void add_once(Names& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

using Scalar = std::variant<std::string, bool, std::int64_t, std::uint64_t, double>;

std::string scalar_text(const Scalar& scalar);

// Named values for the report, such as the launch shape that was really used.
using Facts = std::vector<std::pair<std::string, Scalar>>;

std::string to_string(const Facts& facts, const char* separator = " ");  // team=128 cells=4

// A combination that makes no sense or cannot run here. It is listed as skipped, with this reason.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace partita
