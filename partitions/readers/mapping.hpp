#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace partita {

// Each box's rank, in the layout's order: plain numbers, or what AMReX prints for a
// DistributionMapping. Throws InputError unless there are `boxes` of them, all below `ranks`.
std::vector<int> parse_mapping(std::string_view text, const std::string& source, int boxes,
                               int ranks);

}  // namespace partita
