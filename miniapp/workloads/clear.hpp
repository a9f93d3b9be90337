#pragma once

#include "miniapp/tuned/phase.hpp"

namespace partita {

struct ClearDoubles {
  using Tiling = LineTiling<4>;

  double* values;

  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Line& cells) const {
    cells.assign([&](std::int64_t i) -> double& { return values[i]; },
                 [](std::int64_t /*i*/) { return 0.0; });
  }
};

// A phase that zeroes what later ones add to.
inline std::shared_ptr<Phase> clear_phase(const Array<double>& values) {
  return common_phase("clear", static_cast<std::int64_t>(values.size()),
                      ClearDoubles{values.data()});
}

}  // namespace partita
