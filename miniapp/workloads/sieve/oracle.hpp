// The right count for each partition, found in about the time of one step.
#pragma once

#include <string>

#include "miniapp/workloads/sieve/engine.hpp"

namespace partita::sieve {

// Cuts the range a second way, with every partition split and small windows set apart. The windows
// are counted again by a primality test, and the total is compared with a known count if there is
// one.
class Oracle {
 public:
  explicit Oracle(const Boundaries& partitions);

  std::size_t interval_count() const { return cuts_.size() - 1; }
  std::vector<std::string> methods() const;

  struct Finding {
    std::vector<std::uint64_t> counts;  // of each partition
    std::string fault;                  // empty if the second cut passed its own checks
  };

  Finding consult(const Engine& engine) const;

 private:
  Boundaries partitions_;
  Boundaries cuts_;
  std::vector<std::pair<Wide, Wide>> windows_;
};

}  // namespace partita::sieve
