#pragma once

#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

// Gives each cell of `to` its value in `from`, where a covered cell counts as the mean of its
// children. Throws std::invalid_argument, alike on every rank, if the two do not fit together.
ExchangePlan plan_remap(const OwnedLayout& from, const OwnedLayout& to, HaloRules rules);

}  // namespace partita::detail
