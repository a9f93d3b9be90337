// What a flux register holds, as kernels see it. Each side of a face has sums of its own, with one
// writer, so the result does not depend on the order of threads.
#pragma once

#include "partita/launch/int_box.hpp"
#include "partita/level_weights.hpp"
#include "partita/pack/captures.hpp"

namespace partita::detail {

class HaloState;

// A FluxFace or a part of one, and where its sums are.
struct FaceEntry {
  IntBox cells;
  std::int64_t first;  // within a component
  int row;
  int plane;
  int view;
  int level;
  int side;
  double width;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(int i, int j, int k) const {
    return first + (i - cells.lo[0]) + (j - cells.lo[1]) * row + (k - cells.lo[2]) * plane;
  }

  FaceEntry part(const Box& some_cells) const {
    FaceEntry smaller = *this;
    smaller.cells = IntBox::of(some_cells);
    smaller.first = place(smaller.cells.lo[0], smaller.cells.lo[1], smaller.cells.lo[2]);
    return smaller;
  }
};

// The faces of a halo across each axis, by View. Chains keep their tables by its number.
struct FacesByView {
  std::uint64_t number = PackRecord::next_number();
  const HaloState* halo = nullptr;
  std::array<std::vector<std::vector<FaceEntry>>, 3> faces;
};

// Each side of a face has sums of its own, and one writer. So they are the same in every run.
struct FluxSums {
  PackOwner owner;  // which keeps them alive, and shows them to `compare`
  double* values = nullptr;
  std::int64_t stride = 0;  // from one component to the next
  int components = 0;

  // flux(i, j, k, c) is that through the low face of a cell.
  template <class Flux>
  KOKKOS_FORCEINLINE_FUNCTION void add(const FaceEntry& face, int axis, double weight, int i, int j,
                                       int k, const Flux& flux) const {
    double* const sums = in_global_memory(values) + face.place(i, j, k);
    const auto on_face = [&](int index, int along) {
      return index + (along == axis ? face.side : 0);
    };
    PARTITA_KEEP_LOOP
    for (int c = 0; c < components; ++c) {
      const double gain = weight * flux(on_face(i, 0), on_face(j, 1), on_face(k, 2), c);
      if constexpr (on_gpu)
        Kokkos::atomic_add(sums + c * stride, gain);  // which need not wait for the old value
      else
        sums[c * stride] += gain;
    }
  }
};

}  // namespace partita::detail
