#include "partitions/exchange/fill.hpp"

#include "partitions/exchange/value_planner.hpp"

namespace partita::detail {
namespace {

// On a level of equal blocks, most take the same ghost regions from neighbours at the same offsets.
// This plans those regions once for the level, which makes a regrid several times as fast.
class BlockStencil {
 public:
  BlockStencil(const OwnedLayout& mesh, int level, const Box& domain, const HaloRules& rules,
               ExchangeBuilder& builder)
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

  // Adds this box's ghost cells if its level and this rank have all its neighbours.
  bool add_ghosts(int partition) {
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

 private:
  const OwnedLayout& mesh_;
  const BoxIndex::Lattice& lattice_;
  ExchangeBuilder& builder_;
  std::array<bool, 3> wraps_{};
  std::vector<Point> neighbours_;  // their offsets, in blocks
  std::vector<Region> regions_;    // likewise
};

}  // namespace

ExchangePlan plan_fill(const OwnedLayout& mesh, const HaloRules& rules) {
  const Layout& layout = mesh.layout;
  // Memory that is reserved and not used is never touched.
  const std::size_t regions_of_a_box = layout.level_count() > 1 ? 48 : 28;
  ValuePlanner planner(mesh, rules, {mesh.rank, mesh.views, regions_of_a_box * mesh.views});
  const std::vector<bool> needed = boxes_to_plan(mesh, planner.finder());
  std::vector<BlockStencil> stencils;
  for (const Box& domain : layout.domains())
    stencils.emplace_back(mesh, stencils.size(), domain, planner.finder().rules(),
                          planner.builder());
  for (int p = 0; p < layout.size(); ++p)
    if (needed[p] && !stencils[layout[p].level].add_ghosts(p)) planner.add_ghosts(p);
  return std::move(planner).finish();
}

ExchangePlan plan_average_down(const OwnedLayout& mesh, int level) {
  const Layout& layout = mesh.layout;
  const Point ratios = layout.ratios(level + 1);
  ExchangeBuilder builder(mesh.rank, mesh.views);
  for (const int p : layout.partitions_on(level)) {
    builder.begin(mesh.holders[p]);
    for (const int fine : mesh.index.meeting(level + 1, refined(layout[p].box, ratios)))
      for (const Box& cells :
           box_pieces(intersection(layout[p].box, coarsened(layout[fine].box, ratios))))
        builder.add({mesh.holders[p], cells, mesh.holders[fine], refined(cells, ratios),
                     RegionShape::Kind::means, ratios});
  }
  ExchangePlan plan = std::move(builder).finish();
  plan.number = 1 + level;
  return plan;
}

}  // namespace partita::detail
