// Some tests are linked both into the suite, with one rank, and into a program for mpiexec.
#pragma once

#include "partita/distribution.hpp"

namespace partita::library_test {

int rank_count();
Distribution on_ranks(const std::vector<int>& owners);
double sum_over_ranks(double own);

}  // namespace partita::library_test
