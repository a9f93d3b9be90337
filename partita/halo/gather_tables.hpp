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
  int first_source;   // which is the box itself
  int first_zone[3];  // in the list of zones, along each axis
};

// Of one index along one axis.
struct alignas(8) GatherZone {
  int offset;  // the three of a cell add up to its place among the slots
  int end;     // the index at which the next zone starts
};

struct GatherLookup {
  const GatherFrame* frames;
  const GatherZone* zones;
  const std::uint16_t* slots;
  const GatherSource* sources;

  // Calls visit(first, end, source) for the stretches of a column that have one source. It runs
  // along j or k, and `across` is its index along the other of those.
  template <int Axis, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_stretch(int b, int i, int across, int first, int end,
                                                    const Visit& visit) const {
    const GatherFrame frame = in_global_memory(frames)[b];
    const GatherZone* const zone = in_global_memory(zones);
    const int column =
        zone[frame.first_zone[0] + i].offset + zone[frame.first_zone[3 - Axis] + across].offset;
    PARTITA_KEEP_LOOP
    while (first < end) {
      const GatherZone along = zone[frame.first_zone[Axis] + first];
      const int slot = in_global_memory(slots)[column + along.offset];
      const GatherSource source = in_global_memory(sources)[frame.first_source + slot];
      const int next = lesser(along.end, end);
      visit(first, next, source);
      first = next;
    }
  }

  // Calls visit(part, source) for parts that tile the block. Rows are as long as they can be.
  template <class Visit>
  void for_each_part(int b, const Block& block, const Visit& visit) const {
    const GatherFrame& frame = frames[b];
    Block part{};
    const auto enter = [&](int axis, int index) {
      const GatherZone& zone = zones[frame.first_zone[axis] + index];
      part.end[axis] = std::min(zone.end, block.end[axis]);
      return zone.offset;
    };
    for (part.lo[2] = block.lo[2]; part.lo[2] < block.end[2]; part.lo[2] = part.end[2]) {
      const std::uint16_t* const plane = slots + enter(2, part.lo[2]);
      for (part.lo[1] = block.lo[1]; part.lo[1] < block.end[1]; part.lo[1] = part.end[1]) {
        const std::uint16_t* const row = plane + enter(1, part.lo[1]);
        for (part.lo[0] = block.lo[0]; part.lo[0] < block.end[0]; part.lo[0] = part.end[0]) {
          const int slot = row[enter(0, part.lo[0])];
          while (part.end[0] < block.end[0] &&
                 row[zones[frame.first_zone[0] + part.end[0]].offset] == slot)
            enter(0, part.end[0]);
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
  Array<GatherZone> zones_;
  Array<std::uint16_t> slots_;
  Array<GatherSource> sources_;
};

// The regions of `fill.local` that are not read in place.
ExchangeStage stage_beside_gather(const ExchangePlan& fill);

}  // namespace partita::detail
