// The geometry that all flux registers of one halo share.
#pragma once

#include "partita/amr/flux_sums.hpp"
#include "partita/halo/exchange.hpp"
#include "partita/launch/loop.hpp"
#include "partitions/exchange/flux_faces.hpp"

namespace partita::detail {

struct FluxTables {
  // Faces are launched in groups. Each axis has its fine ones, then its low coarse ones, and then
  // its high ones, so no group of coarse faces has a cell twice.
  static constexpr int groups_of_an_axis = 3;
  static constexpr int groups = 3 * groups_of_an_axis;

  FluxTables(const HaloState& halo, FluxFaces found);

  // Calls kernel(n, i, j, k) for the cells of each face in_groups[n] of groups [first, end).
  template <class Kernel, class Emit>
  void emit_groups(const Space& space, int first, int end, const Kernel& kernel,
                   const Emit& emit) const {
    const ChunkRange chunks =
        launches->chunks.of_pieces(first_of_group[first], first_of_group[end]);
    if (chunks.count > 0) emit_chunks(space, *launches, chunks, kernel, emit);
  }

  std::int64_t cells = 0;
  Array<FaceEntry> faces;  // as the exchange numbers them
  Array<FaceEntry> in_groups;
  std::array<int, groups + 1> first_of_group{};
  std::unique_ptr<PlanTables> launches;
  FacesByView by_view;
  HaloExchange exchange;
};

}  // namespace partita::detail
