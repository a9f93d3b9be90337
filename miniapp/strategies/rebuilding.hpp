#pragma once

#include "miniapp/strategies/strategy.hpp"

namespace partita {

// Throws a strategy's tables and set-up away every `period` steps, as a regrid would, and builds
// them again inside the timed region. The job's launchers must not be shared.
StrategyFactory rebuilding(StrategyFactory inner, Tables tables, int period);

}  // namespace partita
