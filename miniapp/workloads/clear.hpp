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

// Appends a phase that zeroes what later ones add to: one launch, the same under every strategy.
inline void add_clear_phase(Program& program, const Array<double>& values) {
  auto& phase = add_tuned_phase<ClearDoubles, Role::common>(program, "clear");
  phase.add_piece({static_cast<std::int64_t>(values.size())}, {values.data()});
  phase.end_task();
}

}  // namespace partita
