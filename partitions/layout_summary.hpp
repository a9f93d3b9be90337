// A layout in numbers, level by level.
#pragma once

#include <map>

#include "partitions/overlaps.hpp"

namespace partita {

struct LevelSummary {
  std::int64_t least_cells = 0;
  std::int64_t median_cells = 0;
  std::int64_t most_cells = 0;
  std::map<int, std::int64_t> histogram;  // boxes, by n where 8^n <= cells < 8^(n+1)
  double ghost_overhead = 0;   // the layout's ghosts, or else one layer, over its own cells
  double mean_neighbours = 0;  // boxes that share a face
  std::int64_t most_neighbours = 0;
  std::int64_t overlaps = 0;
};

struct LayoutSummary {
  std::vector<LevelSummary> levels;
  std::vector<Overlap> overlaps;
  bool complete =
      true;  // if not, there are more overlaps than these, and neighbours are not counted
};

LayoutSummary summarise(const Layout& layout);

}  // namespace partita
