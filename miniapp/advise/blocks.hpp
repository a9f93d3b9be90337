// One case, cut into blocks of several sizes.
#pragma once

#include "miniapp/input/case.hpp"

namespace partita {

struct BlockSize {
  int block = 0;     // a side, or for a deck's own block the side of a cube as large
  std::string name;  // "16", or "16x8x8"
  Names settings;    // the deck's key=value for this size; none for fixed boxes or the present size
  std::optional<Case> the_case;
  int most_boxes = 0;       // on any rank
  bool is_present = false;  // the input's own
  std::string skipped;      // why it is not run; empty if it is
};

// Reads the case again with these changes.
using ReadAgain = std::function<Case(const Names& overrides)>;

// The input's own and `blocks`, or else a range of usual ones, in rising order. A deck is meshed
// again for each, and fixed boxes are chopped.
std::vector<BlockSize> block_sizes(const Case& present, std::vector<int> blocks, int ghosts,
                                   const ReadAgain& read_again);

// The ghost cells of all boxes over their own cells.
double ghost_overhead(const Layout& layout, int ghosts);

}  // namespace partita
