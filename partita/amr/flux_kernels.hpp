// A flux register's kernels. Each takes a face's number and one of its cells.
#pragma once

#include "partita/amr/flux_sums.hpp"
#include "partita/halo/field.hpp"

namespace partita::detail {

template <class Field>
struct AddFluxes {
  FluxSums sums;
  Field fluxes;
  LevelWeights weights;
  int axis;
  const FaceEntry* faces;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n, int i, int j, int k) const {
    const FaceEntry& face = faces[n];
    const auto view = fluxes.source(face.view);
    sums.add(face, axis, weights[face.level] * face.width, i, j, k,
             [&](int x, int y, int z, int c) { return view[c](x, y, z); });
  }
};

// The register's sums as a field to exchange. Each coarse face gets the mean of the fine ones.
struct SumsToMeans : ExchangedField<double> {
  const FaceEntry* faces;
  double* sums;
  double* means;
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<double> of_face(double* values, int n) const {
    return {{values + faces[n].first, {1, faces[n].row, faces[n].plane}}, stride};
  }
  KOKKOS_FORCEINLINE_FUNCTION auto source(int n) const { return of_face(sums, n); }
  KOKKOS_FORCEINLINE_FUNCTION auto target(int n) const { return of_face(means, n); }
};

// A coarse cell undoes its own flux through a face, and takes that of the fine cells.
template <class Field>
struct Reflux {
  FluxSums sums;
  const double* fine_means;
  Field u;
  const FaceEntry* faces;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n, int i, int j, int k) const {
    const FaceEntry& face = faces[n];
    const auto view = u.target(face.view);
    for (int c = 0; c < sums.components; ++c) {
      const std::int64_t place = face.place(i, j, k) + c * sums.stride;
      const double too_much = sums.values[place] - fine_means[place];
      view[c](i, j, k) += face.side == 1 ? too_much : -too_much;
    }
  }
};

struct ClearSums {
  FluxSums sums;
  const FaceEntry* faces;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n, int i, int j, int k) const {
    for (int c = 0; c < sums.components; ++c)
      sums.values[faces[n].place(i, j, k) + c * sums.stride] = 0;
  }
};

}  // namespace partita::detail
