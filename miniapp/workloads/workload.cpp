#include "miniapp/workloads/workload.hpp"

#include <sstream>

namespace partita {

Check check_of(double answer, bool all_are_numbers, double largest_error, double tolerance) {
  if (!all_are_numbers)
    return {answer,
            "a cell is not a number, so it was never written or read an unfilled ghost cell",
            std::nullopt};
  std::ostringstream fault;
  if (largest_error > tolerance)
    fault << "a cell differs from the expected value by " << largest_error;
  return {answer, fault.str(), largest_error};
}

}  // namespace partita
