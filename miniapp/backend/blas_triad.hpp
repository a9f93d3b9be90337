#pragma once

#include <functional>

#include "miniapp/backend/kokkos.hpp"

namespace partita {

// One step of a = b + scale c through KokkosBlas::update; empty without Kokkos Kernels.
std::function<void()> blas_triad(const Array<double>& a, const Array<double>& b, double scale,
                                 const Array<double>& c);

}  // namespace partita
