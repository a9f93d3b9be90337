// What Partita takes from Kokkos Kernels, which a build may lack.
#pragma once

#include <functional>

#include "miniapp/backend/kokkos.hpp"

namespace partita {

// One step of a = b + scale c through KokkosBlas::update; empty without Kokkos Kernels.
std::function<void()> library_triad(const Array<double>& a, const Array<double>& b, double scale,
                                    const Array<double>& c);

struct Norms {
  double two;  // NaN if any value is
  double largest;
};

Norms norms_of(const Array<double>& values);

}  // namespace partita
