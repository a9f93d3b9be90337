#include "miniapp/backend/library.hpp"

#include <cmath>

#include "miniapp/backend/instance.hpp"

#if PARTITA_KOKKOS_KERNELS
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosBlas1_update.hpp>
#endif

namespace partita {

#if PARTITA_KOKKOS_KERNELS

std::function<void()> library_triad(const Array<double>& a, const Array<double>& b, double scale,
                                    const Array<double>& c) {
#if KOKKOS_VERSION >= 40100
  return [=] { KokkosBlas::update(main_instance().space, 1.0, b, scale, c, 0.0, a); };
#else
  return [=] { KokkosBlas::update(1.0, b, scale, c, 0.0, a); };
#endif
}

Norms norms_of(const Array<double>& values) {
  return {KokkosBlas::nrm2(values), KokkosBlas::nrminf(values)};
}

#else

std::function<void()> library_triad(const Array<double>& /*a*/, const Array<double>& /*b*/,
                                    double /*scale*/, const Array<double>& /*c*/) {
  return {};
}

Norms norms_of(const Array<double>& values) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t> > all(0, values.size());
  double squares = 0;
  double largest = 0;
  Kokkos::parallel_reduce(
      "partita::two-norm", all,
      KOKKOS_LAMBDA(std::int64_t i, double& sum) { sum += values(i) * values(i); }, squares);
  Kokkos::parallel_reduce(
      "partita::largest", all,
      KOKKOS_LAMBDA(std::int64_t i, double& most) { most = fmax(most, fabs(values(i))); },
      Kokkos::Max<double>(largest));
  return {std::sqrt(squares), largest};
}

#endif

}  // namespace partita
