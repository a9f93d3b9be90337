#pragma once

#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/program/phase.hpp"
#include "partitions/layout.hpp"

namespace partita {

// The triad as a 2-D kernel over each box's columns and rows: with a thread for each cell or, if
// `loop_over_rows`, with a thread for each column.
std::shared_ptr<Phase> pointwise_triad(const Layout& layout, const std::vector<TriadPart>& parts,
                                       double scale, bool loop_over_rows);

}  // namespace partita
