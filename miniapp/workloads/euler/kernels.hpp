// The kernels of a stage. Launched one by one, they take a box's number and keep primitives and
// fluxes in packs. In a chain they take a Tile, and keep them in temporaries.
#pragma once

#include "miniapp/fields/mesh.hpp"
#include "miniapp/workloads/euler/physics.hpp"

namespace partita::euler {

using States = Pack<FieldView<double>>;

template <class Scratch>
struct FindPrimitives {
  States u;
  Scratch w;

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(B b, int i, int j, int k) const {
    store(primitive(load(u[b], i, j, k)), w[b], i, j, k);
  }
};

template <int Axis, class Scratch>
struct FindFluxes {
  Scratch w;
  Scratch f;

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(B b, int i, int j, int k) const {
    store(flux_into(w[b], i, j, k, Axis), f[b], i, j, k, Axis);
  }
};

template <class Scratch, class Output>
struct Update {
  States first;  // at the step's start
  States u;
  Output next;
  Scratch fx, fy, fz;
  int dj, dk;  // 0 along an axis that the layout lacks, where both faces are one and cancel out
  decltype(ReducedValue::value) dt;
  double kept;

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION double updated(B b, int i, int j, int k, int c) const {
    const double net_flux = (fx[b](i, j, k, c) - fx[b](i + 1, j, k, c)) +
                            (fy[b](i, j, k, c) - fy[b](i, j + dj, k, c)) +
                            (fz[b](i, j, k, c) - fz[b](i, j, k + dk, c));
    return advanced(first[b](i, j, k, c), kept, u[b](i, j, k, c), dt() * net_flux);
  }

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(B b, int i, int j, int k, int c) const {
    next[b](i, j, k, c) = updated(b, i, j, k, c);
  }

  // All components, so that none of their loads waits for a store.
  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(B b, int i, int j, int k) const {
    store(state_of([&](int c) PARTITA_INLINE_LAMBDA { return updated(b, i, j, k, c); }), next[b], i,
          j, k);
  }
};

// `fluxes` has one for each of the layout's axes.
template <class Scratch, class Output>
Update<Scratch, Output> update_of(const States& first, const States& u, const Output& next,
                                  const std::vector<Scratch>& fluxes, const ReducedValue& dt,
                                  double kept) {
  const int dj = fluxes.size() > 1 ? 1 : 0;
  const int dk = fluxes.size() > 2 ? 1 : 0;
  return {first, u, next, fluxes[0], fluxes[dj], fluxes[2 * dk], dj, dk, dt.value, kept};
}

}  // namespace partita::euler
