// A neighbour that lies over finer boxes is a mean, which has to be stored somewhere. Under
// halo: direct there are no ghost cells, so each such region gets a compact block of its own.
#pragma once

#include "miniapp/workloads/stencil/options.hpp"

namespace partita {

class MeanBlocks {
 public:
  MeanBlocks(const HaloPlan& plan, const StencilOptions& options, std::vector<Mirror> earlier)
      : blocks_(std::move(earlier)) {
    for (int p = 0; p < static_cast<int>(plan.fine_ghosts.size()) && !options.ghost_cells; ++p) {
      first_blocks_.push_back(static_cast<int>(plan.fine_ghosts.size() + blocks_.size()));
      for (const FineGhostRegion& region : plan.fine_ghosts[p])
        blocks_.push_back({region.cells, p});
    }
  }

  // For Storage: the earlier blocks, and then these.
  const std::vector<Mirror>& blocks() const { return blocks_; }

  // The block that holds a partition's nth region; with ghost cells, that is the partition.
  int block_of(int partition, std::size_t n) const {
    return first_blocks_.empty() ? partition : first_blocks_[partition] + static_cast<int>(n);
  }

 private:
  std::vector<Mirror> blocks_;
  std::vector<int> first_blocks_;  // by partition
};

}  // namespace partita
