// The table of one launch of a halo: regions of cells, each filled from one other. Like a plan's
// table it holds geometry only, so it serves every field.
#pragma once

#include "partita/detail/chunk_table.hpp"
#include "partita/detail/halo_bodies.hpp"
#include "partitions/halo_plan.hpp"

namespace partita::detail {

// A cell of a View, or of a mirror in the buffer of messages.
struct BlockCell {
  int block;  // the View's position in a pack, or ~n for mirror n
  int index[3];

  KOKKOS_FORCEINLINE_FUNCTION bool in_mirror() const { return block < 0; }
};

struct alignas(16) HaloRegion {
  using Tiling = BoxTiling<1>;
  enum class Kind : std::uint8_t { copy, prolongation, restriction };

  BlockCell from;
  BlockCell to;
  Tiling tiling;
  int refinement;        // its place in the table's list, unless this is a copy
  std::uint8_t axes[3];  // that the tiling's i, j and k follow
  Kind kind;
};

// The regions that fill one block follow each other.
struct RegionTable {
  Array<HaloRegion> regions;
  Array<Refinement> refinements;
  ChunkTable chunks;
  std::vector<PieceSize> sizes;  // of each region, for a table of chunks in another order
  bool takes_means = false;

  bool empty() const { return regions.size() == 0; }
  bool has_only_copies() const { return refinements.size() == 0; }
};

// A View or a mirror, and the cells that it holds, in the indices of its level.
struct HaloBlock {
  int number;  // as in BlockCell
  Point corner;
  int level = 0;  // only for the order of a launch

  BlockCell at(const Point& cell) const {
    return {number,
            {static_cast<int>(cell[0] - corner[0]), static_cast<int>(cell[1] - corner[1]),
             static_cast<int>(cell[2] - corner[2])}};
  }
};

class RegionTableBuilder {
 public:
  void reserve(std::size_t regions);

  // `cells` of `to` take the values `wraps` further on in `from`, which is `ratios` times coarser.
  void add_copy(const HaloBlock& to, const Box& cells, const HaloBlock& from,
                const Point& wraps = {}, const Point& ratios = {1, 1, 1});

  void add_mean(const HaloBlock& to, const FineGhostRegion& region, const HaloBlock& from);

  RegionTable build(const Space& space) &&;

 private:
  Axes add(HaloRegion::Kind kind, const HaloBlock& to, const Box& cells, const BlockCell& from);

  std::vector<HaloRegion> regions_;
  std::vector<Refinement> refinements_;
  std::vector<PieceSize> sizes_;
  SpatialOrder order_;
  bool takes_means_ = false;
};

}  // namespace partita::detail
