#pragma once

#include "miniapp/strategies/strategy.hpp"

namespace partita {

// What AMR codes do on a CPU: for each phase, one parallel loop in which a thread takes whole
// boxes. Host reports show it as a reference, with the better of a static and a dynamic schedule.
StrategyRecipe box_loop_recipe();

}  // namespace partita
