// The stencil's arithmetic on a host: a ring is the six neighbours at one distance.
#pragma once

#include "miniapp/workloads/stencil/lookahead.hpp"

namespace partita {

// Consecutive cells, their neighbours along k, and their results.
struct HostRun {
  const double* own;
  const double* below;
  const double* above;
  double* result;
  int count;
};

// The first ring sets a result, and any others add to it.
template <bool IsFirst>
struct Ring {
  int distance;
  std::int64_t across;  // to a neighbour along j
  double own_weight;
  double weight;

  // The loops have fixed lengths, since starting any other costs more than a short row does.
  [[gnu::always_inline]] void add(const HostRun& run, Lookahead::Cursor& lookahead) const {
    int at = 0;
    while (at + 16 <= run.count) {
      if (IsFirst) lookahead.advance(16);
      at = add_cells<16>(run, at);
    }
    if (at == run.count) return;
    if (IsFirst) lookahead.advance(run.count - at);
    if (at + 8 <= run.count) at = add_cells<8>(run, at);
    if (at + 4 <= run.count) at = add_cells<4>(run, at);
    if (at + 2 <= run.count) at = add_cells<2>(run, at);
    if (at < run.count) add_cells<1>(run, at);
  }

  // Returns the cell after them.
  template <int Cells>
  [[gnu::always_inline]] int add_cells(const HostRun& run, int first) const {
    const std::int64_t along = IsFirst ? 1 : distance;
    const double* own = run.own;
    PARTITA_VECTORISE
    for (std::int64_t n = first; n < std::int64_t{first} + Cells; ++n) {
      const double sides = (own[n - along] + own[n + along]) + (own[n - across] + own[n + across]);
      run.result[n] = (IsFirst ? own_weight * own[n] : run.result[n]) +
                      weight * (sides + (run.below[n] + run.above[n]));
    }
    return first + Cells;
  }
};

}  // namespace partita
