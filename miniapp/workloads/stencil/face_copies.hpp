// A face across i has one cell in each row, so reading it from a neighbour fetches most of that
// box. A box's tuned update may therefore also write those two faces to compact blocks, which its
// neighbours read instead. That pays under halo: direct on a host, and under halo: copy on a GPU.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/fields/storage.hpp"
#include "miniapp/workloads/stencil/options.hpp"
#include "partita/detail/tilings.hpp"

namespace partita {

class FaceCopies {
 public:
  FaceCopies(const Layout& layout, const HaloPlan& plan, const StencilOptions& options)
      : blocks_(plan.mirrors), low_faces_(layout.size(), none) {
    for (int p = 0; p < layout.size(); ++p) {
      // Averaging changes a covered box after its update.
      const bool covered = options.halo.coupled && !plan.covered[p].empty();
      if (covered || !suits(layout[p].box, layout.dimensions(), options)) continue;
      low_faces_[p] = layout.size() + static_cast<int>(blocks_.size());
      Box low = layout[p].box;
      Box high = low;
      low.hi[0] = low.lo[0] + options.halo.widest() - 1;
      high.lo[0] = high.hi[0] - options.halo.widest() + 1;
      blocks_.insert(blocks_.end(), {{low, p}, {high, p}});
    }
  }

  // An upper bound on their cells.
  static double estimate(const Layout& layout, const StencilOptions& options) {
    double cells = 0;
    for (const Partition& partition : layout.partitions())
      if (const Box& box = partition.box; suits(box, layout.dimensions(), options))
        cells += 2.0 * options.halo.widest() * box.volume() / static_cast<double>(box.extent(0));
    return cells;
  }

  // For Storage: the plan's mirrors, and then the copies.
  const std::vector<Mirror>& blocks() const { return blocks_; }

  bool exist_for(int block) const {
    return block < static_cast<int>(low_faces_.size()) && low_faces_[block] != none;
  }

  // Those of the low face and of the high one.
  std::array<int, 2> blocks_of(int partition) const {
    return {low_faces_[partition], low_faces_[partition] + 1};
  }

 private:
  static constexpr int none = -1;

  // Short rows are compact already, and a box of several pieces has hardly any face.
  static bool suits(const Box& box, int dimensions, const StencilOptions& options) {
    const bool pays = on_gpu ? options.writes_whole_sectors(dimensions) &&
                                   Storage::has_whole_rows(box, dimensions)
                             : !options.ghost_cells && dimensions > 1;
    return pays && box.extent(0) > 4 * options.halo.widest() &&
           box.volume() * options.components <= most_piece_cells;
  }

  std::vector<Mirror> blocks_;
  std::vector<int> low_faces_;  // by partition
};

}  // namespace partita
