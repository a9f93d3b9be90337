#include "miniapp/workloads/workload.hpp"

#include <fmt/format.h>

#include <cmath>

namespace partita {

std::string fault_of(const WrongCell& first, int component, double wrong_cells) {
  const std::string found = std::isnan(first.found) ? "not a number" : fmt::to_string(first.found);
  const char* const hint =
      std::isnan(first.found)
          ? ". It was never written, or it read a ghost cell that was not filled, such as a corner"
          : "";
  return fmt::format(
      "component {} is wrong in {:.0f} cells. Cell ({}, {}, {}) should be {}, but is {}{}",
      component, wrong_cells, first.i, first.j, first.k, first.expected, found, hint);
}

}  // namespace partita
