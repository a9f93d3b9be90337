// The link that FluxRegister::record makes. Wherever it stands in its chain, it runs with the last
// kernel, so it adds no barrier.
#pragma once

#include "partita/amr/flux_sums.hpp"
#include "partita/launch/cells.hpp"
#include "partita/temporary.hpp"

namespace partita::detail {

// The faces that one launch records. Each lies in the tile that holds its cells.
struct RecordedFaces {
  const FaceEntry* faces = nullptr;
  const int* first_of_tile = nullptr;
};

template <class T>
struct Record {
  Temporary<T> fluxes;
  FluxSums sums;
  LevelWeights weights;
  int axis;
  const FacesByView* of_halo;  // for the host; null if there is no register

  KOKKOS_FORCEINLINE_FUNCTION void add(const FaceEntry& face, const Tile& tile, int i, int j,
                                       int k) const {
    const auto values = fluxes[tile.for_call({}, i, j, k)];
    sums.add(face, axis, weights[face.level] * face.width, i, j, k,
             [&](int x, int y, int z, int c) { return values.in_loop(x, y, z, c); });
  }

  // For those cells of tile `number` that are in `turn`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_in_tile(const RecordedFaces& recorded, const Team& team,
                                               const Tile& tile, int number,
                                               const Block& turn) const {
    if (recorded.faces == nullptr) return;
    const int* const first = in_global_memory(recorded.first_of_tile) + number;
    PARTITA_KEEP_LOOP
    for (int n = first[0]; n < first[1]; ++n) {
      const FaceEntry& face = in_global_memory(recorded.faces)[n];
      int lo[3], extent[3];
      PARTITA_UNROLL
      for (int along = 0; along < 3; ++along) {
        const int end = face.cells.lo[along] + face.cells.extent[along];
        lo[along] = -lesser(-face.cells.lo[along], -turn.lo[along]);
        extent[along] = lesser(end, turn.end[along]) - lo[along];
      }
      if (extent[1] <= 0 || extent[2] <= 0) continue;
      PARTITA_KEEP_LOOP
      for (int cell = team.rank(); cell < extent[0] * extent[1] * extent[2]; cell += team.size()) {
        const int row = cell / extent[0];
        add(face, tile, lo[0] + cell - row * extent[0], lo[1] + row % extent[1],
            lo[2] + row / extent[1]);
      }
    }
  }
};

// The same as a kernel of its own, over the faces of a temporary that is stored.
template <class T>
struct RecordStored {
  Record<T> record;
  const FaceEntry* faces;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n, int i, int j, int k) const {
    record.add(faces[n], Tile{Keeping::stored, faces[n].view, 0, {}, nullptr}, i, j, k);
  }
};

template <class T>
constexpr bool takes_loop_indices<RecordStored<T>> = true;

template <class Link>
constexpr bool is_record = false;
template <class T>
constexpr bool is_record<Record<T>> = true;

}  // namespace partita::detail
