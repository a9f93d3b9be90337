#pragma once

#include "partitions/halo_regions.hpp"

namespace partita {

// One rank's part of the whole layout's plan, which need only list the rank's own boxes and their
// neighbours. What other ranks own is read from mirrors.
HaloPlan share_of_plan(HaloPlan whole, const Share& share, bool coupled);

}  // namespace partita
