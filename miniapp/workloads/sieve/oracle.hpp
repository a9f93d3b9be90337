// The right count for each partition, found in about the time of one step.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "miniapp/workloads/sieve/engine.hpp"

namespace partita::sieve {

// Cuts the range a second way, with segments of another size, every partition split, and small
// windows set apart. The windows are counted again by a primality test, and the total is compared
// with a known count if there is one.
class Oracle {
 public:
  // `complete` says that the partitions of all ranks together cover the range.
  Oracle(const Interval& range, const Intervals& partitions, bool complete);

  std::size_t interval_count() const { return pieces_.size(); }
  std::vector<std::string> methods() const;

  struct Finding {
    std::vector<std::uint64_t> counts;  // of each partition
    std::string fault;                  // empty if the second cut passed its own checks
  };

  using Counter = std::function<std::vector<std::uint64_t>(const Intervals&, int segment)>;
  Finding consult(const Counter& count) const;

 private:
  Interval range_;
  Intervals partitions_;
  std::optional<std::uint64_t> known_total_;
  std::vector<Interval> windows_;
  Intervals pieces_;  // of the second cut
};

}  // namespace partita::sieve
