#pragma once

#include "miniapp/workloads/step/description.hpp"

namespace partita::step {

struct Expected {
  std::vector<std::vector<double>> cells;  // of each component, box after box
  std::vector<double> values;              // as kernels read them: a sum is divided by its indices
};

// After the checked steps. It is computed on the host in double precision, from the formula.
Expected oracle(const Layout& layout, const Description& step);

}  // namespace partita::step
