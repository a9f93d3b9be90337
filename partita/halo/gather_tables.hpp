// Tells a gather in which View each cell of a box's frame is kept.
//
// A frame is cut, along each axis, wherever one of its neighbours starts or ends. That leaves a
// small grid of zones, each with one source. Boxes that are cut alike share their zones.
#pragma once

#include "partita/halo/exchange.hpp"

namespace partita::detail {

// Index (i, j, k) of the frame is index (i, j, k) + shift of this View.
struct alignas(16) GatherSource {
  int view;
  int shift[3];
};

struct alignas(16) GatherFrame {
  int cells[3];       // of the box itself
  int first_source;   // which is the box itself
  int first_zone[3];  // in the list of zones, along each axis
};

struct GatherLookup {
  const GatherFrame* frames;
  const int* zones;  // for each index; the three of a cell add up to its place among the slots
  const std::uint16_t* slots;
  const GatherSource* sources;
  int ghosts[3];

  KOKKOS_FORCEINLINE_FUNCTION GatherSource source_of(int b, int i, int j, int k) const {
    const GatherFrame frame = in_global_memory(frames)[b];
    const auto is_own = [&](int axis, int index) {
      return static_cast<unsigned>(index - ghosts[axis]) < static_cast<unsigned>(frame.cells[axis]);
    };
    if (is_own(0, i) && is_own(1, j) && is_own(2, k)) return {b, {}};
    const int* const zone = in_global_memory(zones);
    const int slot =
        in_global_memory(slots)[zone[frame.first_zone[0] + i] + zone[frame.first_zone[1] + j] +
                                zone[frame.first_zone[2] + k]];
    return in_global_memory(sources)[frame.first_source + slot];
  }

  // Calls visit(part, source) for parts that tile the block. Rows are as long as they can be.
  template <class Visit>
  void for_each_source(int b, const Block& block, const Visit& visit) const {
    const GatherFrame& frame = frames[b];
    const int* const along_i = zones + frame.first_zone[0];
    const auto end_of_zone = [&](int axis, int index) {
      const int* const zone = zones + frame.first_zone[axis];
      int end = index + 1;
      while (end < block.end[axis] && zone[end] == zone[index]) ++end;
      return end;
    };
    Block part{};
    for (part.lo[2] = block.lo[2]; part.lo[2] < block.end[2]; part.lo[2] = part.end[2]) {
      part.end[2] = end_of_zone(2, part.lo[2]);
      for (part.lo[1] = block.lo[1]; part.lo[1] < block.end[1]; part.lo[1] = part.end[1]) {
        part.end[1] = end_of_zone(1, part.lo[1]);
        const std::uint16_t* const row = slots + zones[frame.first_zone[1] + part.lo[1]] +
                                         zones[frame.first_zone[2] + part.lo[2]];
        for (part.lo[0] = block.lo[0]; part.lo[0] < block.end[0]; part.lo[0] = part.end[0]) {
          const int slot = row[along_i[part.lo[0]]];
          part.end[0] = part.lo[0] + 1;
          while (part.end[0] < block.end[0] && row[along_i[part.end[0]]] == slot) ++part.end[0];
          visit(part, sources[frame.first_source + slot]);
        }
      }
    }
  }
};

class GatherTables {
 public:
  GatherTables(const Space& space, const HaloMesh& mesh, const HaloViews& views,
               const HaloExchange& fill);
  GatherTables(const GatherTables&) = delete;
  GatherTables& operator=(const GatherTables&) = delete;

  // The local stage of a fill, but for the plain copies, which a gather reads in place.
  ExchangeStage rest;
  StageTables rest_tables;
  GatherLookup lookup{};

 private:
  Array<GatherFrame> frames_;
  Array<int> zones_;
  Array<std::uint16_t> slots_;
  Array<GatherSource> sources_;
};

// The regions of `fill.local` that are not read in place.
ExchangeStage stage_beside_gather(const ExchangePlan& fill);

}  // namespace partita::detail
