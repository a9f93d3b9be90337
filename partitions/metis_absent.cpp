#include "partitions/metis.hpp"

namespace partita::detail {

bool has_metis() { return false; }

Assignment cut_with_metis(const AssignmentProblem& /*problem*/) {
  throw std::invalid_argument(why_unavailable("metis"));
}

}  // namespace partita::detail
