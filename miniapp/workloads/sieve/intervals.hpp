#pragma once

#include <cstdint>
#include <vector>

#include "partitions/layout.hpp"
#include "partitions/whole_number.hpp"

namespace partita::sieve {

// The numbers from `first` up to, but not including, `end`, which may be 2^64.
struct Interval {
  Wide first;
  Wide end;
};

using Intervals = std::vector<Interval>;  // ascending and disjoint

// Shares a range among the whole layout's partitions in proportion to their cells, and returns the
// intervals of those in `layout`.
inline Intervals partition_intervals(const Layout& layout, const Interval& range) {
  const Layout& whole = layout.whole();
  std::vector<Wide> boundaries{range.first};
  std::int64_t cells = 0;
  for (const Partition& partition : whole.partitions()) {
    cells += partition.box.cells();
    boundaries.push_back(range.first + (range.end - range.first) * cells / whole.cells());
  }
  Intervals intervals;
  for (int p = 0; p < layout.size(); ++p) {
    const int number = layout.number_in_whole(p);
    intervals.push_back({boundaries[number], boundaries[number + 1]});
  }
  return intervals;
}

}  // namespace partita::sieve
