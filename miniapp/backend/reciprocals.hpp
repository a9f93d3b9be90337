// CUDA's division and square root branch aside for zeros, infinities and denormals, which keeps a
// thread from overlapping one with the next. These take only ordinary numbers, and have no branch.
// They refine the hardware's estimate to about one unit in the last place.
#pragma once

#include <Kokkos_Macros.hpp>

#include <cmath>

namespace partita {

KOKKOS_FORCEINLINE_FUNCTION double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = fma(-x, estimate, 1.0);
  return fma(fma(error, error, error), estimate, estimate);
#else
  return 1 / x;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION double quotient(double a, double b) {
#ifdef __CUDA_ARCH__
  return a * reciprocal(b);
#else
  return a / b;
#endif
}

// Both must be positive.
KOKKOS_FORCEINLINE_FUNCTION double root_of_quotient(double a, double b) {
#ifdef __CUDA_ARCH__
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(a * b));
  const double error = fma(-(a * b), estimate * estimate, 1.0);
  return a * fma(fma(error, 0.375, 0.5), error * estimate, estimate);
#else
  return sqrt(a / b);
#endif
}

}  // namespace partita
