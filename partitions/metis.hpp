// The call to METIS, which a build may lack.
#pragma once

#include "partitions/assignment.hpp"

namespace partita::detail {

bool has_metis();

// Balances the costs, and cuts as few bytes between neighbours as it can.
Assignment cut_with_metis(const AssignmentProblem& problem);

}  // namespace partita::detail
