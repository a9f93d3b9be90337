// On a level of equal blocks, most take the same ghost regions from neighbours at the same offsets.
// This plans those regions once for the level, which makes a regrid several times as fast.
#pragma once

#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

class BlockStencil {
 public:
  BlockStencil(const OwnedLayout& mesh, int level, const Box& domain, const HaloRules& rules,
               ExchangeBuilder& builder);

  // Adds this box's ghost cells if its level and this rank have all its neighbours.
  bool add_ghosts(int partition);

 private:
  const OwnedLayout& mesh_;
  const BoxIndex::Lattice& lattice_;
  ExchangeBuilder& builder_;
  std::array<bool, 3> wraps_{};
  std::vector<Point> neighbours_;  // their offsets, in blocks
  std::vector<Region> regions_;    // likewise
};

}  // namespace partita::detail
