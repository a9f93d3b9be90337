// The kernels of a stage. Launched one by one, they take a box's number and keep primitives and
// fluxes in packs. In a chain they take a Tile, and keep them in temporaries.
#pragma once

#include "miniapp/workloads/euler/physics.hpp"
#include "miniapp/workloads/euler/steps.hpp"

namespace partita::euler {

using States = Pack<FieldView<double>>;
using ReadStates = Pack<FieldView<const double>>;

struct FindPrimitives {
  ReadStates u;
  States w;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int b, int i, int j, int k) const {
    store(primitive(load(u[b], i, j, k)), w[b], i, j, k);
  }
};

// The same from a gather, so that the chain needs no ghost cells.
struct GatherPrimitives {
  Temporary<double> w;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Tile b, int i, int j, int k, Cell<double> u) const {
    store(primitive({{u[0], u[1], u[2], u[3], u[4]}}), w[b], i, j, k);
  }
};

template <int Axis, class Primitives, class Fluxes = Primitives>
struct FindFluxes {
  Primitives w;
  Fluxes f;

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(B b, int i, int j, int k) const {
    store(flux_into(w[b], i, j, k, Axis), f[b], i, j, k, Axis);
  }
};

// `Count` is an int, or an integral_constant.
template <class Scratch, class Output, class Count>
struct Update {
  ReadStates first;  // at the step's start
  ReadStates u;
  Output next;
  Scratch fx, fy, fz;
  Count dimensions;
  const CellSize* sizes;
  ReducedValue dt;
  double kept;

  template <class B>
  KOKKOS_FORCEINLINE_FUNCTION double updated(B b, int i, int j, int k, int c) const {
    // Along an axis that the layout lacks, both faces are the same one, and cancel out.
    const int dj = dimensions > 1 ? 1 : 0;
    const int dk = dimensions > 2 ? 1 : 0;
    const double* const per_width = in_global_memory(sizes)[static_cast<int>(b)].per_width;
    const double net_flux = (fx[b](i, j, k, c) - fx[b](i + 1, j, k, c)) * per_width[0] +
                            (fy[b](i, j, k, c) - fy[b](i, j + dj, k, c)) * per_width[1] +
                            (fz[b](i, j, k, c) - fz[b](i, j, k + dk, c)) * per_width[2];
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
template <class Scratch, class Output, class Count>
Update<Scratch, Output, Count> update_of(const Fields& fields, const Field<double>& u,
                                         const Output& next, const std::vector<Scratch>& fluxes,
                                         Count dimensions, double kept) {
  return {fields.conserved.read_only.without_ghosts(),
          u.read_only.without_ghosts(),
          next,
          fluxes[0],
          fluxes[dimensions > 1 ? 1 : 0],
          fluxes[dimensions > 2 ? 2 : 0],
          dimensions,
          fields.cell_sizes.data(),
          fields.dt,
          kept};
}

}  // namespace partita::euler
