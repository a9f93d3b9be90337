#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "partitions/layout.hpp"

namespace partita {

// Each box's rank, in the layout's order: plain numbers, a table with a rank column, or what AMReX
// prints for a DistributionMapping. A table that gives the boxes' bounds may list them in any
// order. Throws InputError unless each box has one, below `ranks`.
std::vector<int> parse_mapping(const Layout& layout, std::string_view text,
                               const std::string& source, int ranks);

}  // namespace partita
