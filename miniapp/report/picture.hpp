#pragma once

#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"

namespace partita {

// What scripts/report draws: the boxes that one plane cuts, each with its rank, instance or level.
Json picture_json(const Report& report);

}  // namespace partita
