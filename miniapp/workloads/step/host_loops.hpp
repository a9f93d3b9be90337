// In the library's loop over a row, a compiler vectorises a user's kernel. It cannot do that with
// loops whose length is read from a case, so on a host the made kernel is vectorised by hand.
#pragma once

#include "miniapp/workloads/step/kernel.hpp"

#ifndef PARTITA_GPU
namespace partita::step {

// The width that compilers choose. They use all of AVX-512 only on AMD's CPUs, which have SSE4A.
#if defined(__AVX512F__) && defined(__SSE4A__)
constexpr int vector_bytes = 64;
#elif defined(__AVX__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

// Calls use(y) with each cell's result.
template <class T, class Use>
void run_by_vectors(const Kernel<T>& kernel, int box, const Block& cells, const Use& use) {
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  kernel.template run_block<Vector>(box, cells, use);
}

}  // namespace partita::step

namespace partita::detail {

template <class T>
struct CellBody<step::Kernel<T>> {
  using Tiling = CellTiling;

  const step::Kernel<T>& kernel;
  int box;

  void operator()(const Block& cells) const {
    step::run_by_vectors(kernel, box, cells, [](T /*y*/) {});
  }
};

template <class T, step::Reduction Kind>
struct CellBody<step::Reducing<T, Kind>> {
  using Tiling = CellTiling;

  const step::Reducing<T, Kind>& reducing;
  int box;

  template <class Reducer>
  void accumulate(const Block& cells, LanePartials<Reducer>& partials) const {
    const Block once{{}, {1, 1, 1}, 0};
    partials.accumulate(once, [&](int /*i*/, int /*j*/, int /*k*/, double& partial) {
      double value = partial;
      step::run_by_vectors(reducing.kernel, box, cells, [&](T y) { reducing.include(value, y); });
      partial = value;
    });
  }
};

}  // namespace partita::detail
#endif
