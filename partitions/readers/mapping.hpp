#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "partitions/layout.hpp"

namespace partita {

// Each box's rank, in the layout's order: plain numbers, a table with a rank column, or what AMReX
// prints for a DistributionMapping. Throws InputError unless there are `boxes` of them, all below
// `ranks`.
std::vector<int> parse_mapping(std::string_view text, const std::string& source, int boxes,
                               int ranks);

namespace detail {

// The same, except that a table which gives the boxes' bounds may list them in any order.
std::vector<int> parse_mapping_of(const Layout& layout, std::string_view text,
                                  const std::string& source, int ranks);

}  // namespace detail
}  // namespace partita
