#include "partitions/exchange/block_stencil.hpp"

#include "partitions/exchange/source_finder.hpp"

namespace partita::detail {

BlockStencil::BlockStencil(const OwnedLayout& mesh, int level, const Box& domain,
                           const HaloRules& rules, ExchangeBuilder& builder)
    : mesh_(mesh), lattice_(mesh.index.lattice(level)), builder_(builder) {
  if (lattice_.slots.empty()) return;
  const Box own = box_of_size(lattice_.block);
  for (int axis = 0; axis < 3; ++axis) {
    if (rules.widths[axis] > lattice_.block[axis] || own.cells() > most_piece_cells) return;
    wraps_[axis] = rules.periodic[axis] && lattice_.bounds.extent(axis) == domain.extent(axis);
  }
  const Holder to{mesh.rank, 0, negated(rules.widths)};
  for (const Box& ghosts : ghost_cover(own, rules.widths, rules.corners)) {
    for_each_point(coarsened(ghosts, lattice_.block), [&](const Point& offset) {
      const Point shift = product(offset, lattice_.block);
      const Box cells = intersection(ghosts, shifted(own, shift));
      const Holder from{mesh.rank, 0, shifted({to.corner, to.corner}, shift).lo};
      if (offset == Point{}) return;
      neighbours_.push_back(offset);
      regions_.push_back(builder.own_copy(to, cells, from, cells.lo));
    });
  }
}

bool BlockStencil::add_ghosts(int partition) {
  if (neighbours_.empty() || !mesh_.owns(partition)) return false;
  const Point own = lattice_.blocks_of(mesh_.layout[partition].box).lo;
  const Point blocks = lattice_.grid.extents();
  for (std::size_t n = 0; n < neighbours_.size(); ++n) {
    std::int64_t slot = 0;
    for (int axis = 2; axis >= 0; --axis) {
      std::int64_t index = own[axis] + neighbours_[n][axis];
      if (index < 0 || index == blocks[axis]) {
        if (!wraps_[axis]) return false;
        index = index < 0 ? blocks[axis] - 1 : 0;
      }
      slot = slot * blocks[axis] + index;
    }
    const int source = lattice_.slots[slot];
    if (source < 0 || !mesh_.owns(source)) return false;
    regions_[n].from.block = mesh_.holders[source].block;
    regions_[n].to.block = mesh_.holders[partition].block;
  }
  builder_.begin(mesh_.holders[partition]);
  for (const Region& region : regions_) builder_.add_own(region);
  return true;
}

}  // namespace partita::detail
