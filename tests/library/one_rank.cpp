#include "tests/library/ranks.hpp"

namespace partita::library_test {

int rank_count() { return 1; }
Distribution on_ranks(const std::vector<int>& /*owners*/) { return {}; }
double sum_over_ranks(double own) { return own; }

}  // namespace partita::library_test
