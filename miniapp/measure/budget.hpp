// How long a command may take, and how it says what it is doing.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "miniapp/backend/ranks.hpp"
#include "partita/benchmarking.hpp"

namespace partita {

// With the seconds that what is being done will still take, once they can be estimated.
using Progress = std::function<void(const std::string& doing, std::optional<double> seconds_left)>;

class Budget {
 public:
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  explicit Budget(double seconds) : seconds_(seconds) {}

  // All ranks ask together, and get the same answer.
  double left() const { return -ranks::largest(spent_.seconds() - seconds_); }
  Budget share(double of_what_is_left) const { return Budget(left() * of_what_is_left); }
  Budget with_reserve() const { return share(0.95); }  // for what cannot be foreseen

 private:
  double seconds_;
  Stopwatch spent_;
};

constexpr const char* beyond_the_budget = "left out to keep to the budget";

}  // namespace partita
