#include "miniapp/backend/blas_triad.hpp"

#include "miniapp/backend/machine.hpp"

#if PARTITA_KOKKOS_KERNELS
#include <KokkosBlas1_update.hpp>
#endif

namespace partita {

std::function<void()> blas_triad([[maybe_unused]] const Array<double>& a,
                                 [[maybe_unused]] const Array<double>& b,
                                 [[maybe_unused]] double scale,
                                 [[maybe_unused]] const Array<double>& c) {
#if !PARTITA_KOKKOS_KERNELS
  return {};
#elif KOKKOS_VERSION >= 40100
  return [=] { KokkosBlas::update(main_instance().space, 1.0, b, scale, c, 0.0, a); };
#else
  return [=] { KokkosBlas::update(1.0, b, scale, c, 0.0, a); };
#endif
}

}  // namespace partita
