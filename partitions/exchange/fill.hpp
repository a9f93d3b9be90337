// The exchanges of a halo.
#pragma once

#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

// Only this rank's boxes and their neighbours are looked at.
ExchangePlan plan_fill(const OwnedLayout& mesh, const HaloRules& rules);

// The same for values on faces, edges or nodes, each level from its own boxes.
ExchangePlan plan_staggered_fill(const OwnedLayout& mesh, const HaloRules& rules);

// For the covered cells of one level. The next one's boxes must cover whole cells of it.
ExchangePlan plan_average_down(const OwnedLayout& mesh, int level);

}  // namespace partita::detail
