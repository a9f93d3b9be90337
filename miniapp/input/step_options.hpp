#pragma once

#include "miniapp/settings/setting.hpp"
#include "miniapp/workloads/step/description.hpp"

namespace partita {

// Reads `fields`, `stages`, `kernels` and `precision`. Refuses a step that would read a stale
// value, or one that another thread is writing.
step::Description read_step_description(Options& given, const HaloOptions& halo);

}  // namespace partita
