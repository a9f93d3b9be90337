// Lists a phase's chunks by where their cells lie in the layout.
#pragma once

#include "miniapp/backend/kokkos.hpp"

namespace partita {

template <class Tiling>
void add_chunks(SpatialOrder& order, std::uint32_t piece, const Extents& extents,
                const Tiling& tiling) {
  int cell[3]{};
  int component = 0;
  for (std::int64_t item = 0; item < tiling.items(); item += lanes) {
    tiling.visit(item, FirstCell{cell, &component});
    order.add(piece, extents, {cell[0], cell[1], cell[2]}, component);
  }
}

// tiling_of(extents) gives a piece's tiling.
template <class TilingOf>
std::vector<SpatialOrder::Run> order_in_space(const std::vector<Extents>& pieces,
                                              const TilingOf& tiling_of) {
  SpatialOrder order;
  for (std::uint32_t piece = 0; piece < pieces.size(); ++piece)
    add_chunks(order, piece, pieces[piece], tiling_of(pieces[piece]));
  return std::move(order).sorted();
}

}  // namespace partita
