// Among equal blocks, most have the same ghost cells from the same neighbours. Theirs are planned
// once, which makes a regrid several times as fast.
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
