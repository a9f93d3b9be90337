#pragma once

#include <cstdint>
#include <vector>

#include "partitions/layout.hpp"
#include "partitions/whole_number.hpp"

namespace partita::sieve {

// Interval n runs from boundaries[n] up to, but not including, boundaries[n + 1]. The last boundary
// may be 2^64.
using Boundaries = std::vector<Wide>;

// Shares the numbers from `from` to `to` in proportion to the partitions' cells.
inline Boundaries partition_boundaries(const Layout& layout, std::uint64_t from, std::uint64_t to) {
  const Wide width = Wide{to} - from + 1;
  Boundaries boundaries{from};
  std::int64_t cells = 0;
  for (const Partition& partition : layout.partitions()) {
    cells += partition.box.cells();
    boundaries.push_back(from + width * cells / layout.cells());
  }
  return boundaries;
}

}  // namespace partita::sieve
