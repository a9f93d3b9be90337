// A yardstick for what a CPU gains from the library beyond the launches that it saves.
#pragma once

namespace partita::profile {

// How many times as long a 7-point kernel takes in an MDRangePolicy for each box as in the
// library's fused loop, once each launch's `launch_seconds` are taken off. It is at least 1.
double measure_loop_gain(double launch_seconds);

}  // namespace partita::profile
