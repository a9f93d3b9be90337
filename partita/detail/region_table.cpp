#include "partita/detail/region_table.hpp"

namespace partita::detail {
namespace {

constexpr std::int64_t region_grain = on_gpu ? 2 : 2048;

template <class Visit>
void for_each_piece(const Box& cells, const Visit& visit) {
  if (cells.cells() <= most_piece_cells) return visit(cells);
  for (const Box& piece : box_pieces(cells)) visit(piece);
}

}  // namespace

void RegionTableBuilder::add_copy(const HaloBlock& to, const Box& cells, const HaloBlock& from,
                                  const Point& wraps, const Point& ratios) {
  for_each_piece(cells, [&](const Box& piece) {
    const Box read = shifted(piece, wraps);
    if (ratios == Point{1, 1, 1}) {
      add(HaloRegion::Kind::copy, to.at(piece.lo), piece, from.at(read.lo));
      return;
    }
    const Axes axes = add(HaloRegion::Kind::prolongation, to.at(piece.lo), piece,
                          from.at(coarsened(read, ratios).lo));
    refinements_.push_back(Refinement::of(ratios, read.lo, axes));
  });
}

void RegionTableBuilder::add_mean(const HaloBlock& to, const FineGhostRegion& region,
                                  const HaloBlock& from) {
  const Point ratios = ratios_of(region.children, region.cells);
  for_each_piece(region.cells, [&](const Box& piece) {
    const Box read = region.children_of(piece);
    const Axes axes = add(HaloRegion::Kind::restriction, to.at(piece.lo), piece, from.at(read.lo));
    refinements_.push_back(Refinement::of(ratios, {}, axes));
  });
  takes_means_ = true;
}

Axes RegionTableBuilder::add(HaloRegion::Kind kind, const BlockCell& to, const Box& cells,
                             const BlockCell& from) {
  const Axes axes = copy_axes(cells);
  HaloRegion region{from,
                    to,
                    {Extents::of(cells, 0, 1, axes), region_grain},
                    static_cast<int>(refinements_.size()),
                    {},
                    kind};
  std::copy(axes.begin(), axes.end(), region.axes);
  regions_.push_back(region);
  sizes_.push_back({ceil_div(region.tiling.items(), lanes), cells.cells()});
  return axes;
}

RegionTable RegionTableBuilder::build(const Space& space) && {
  if (regions_.empty()) return {};
  return {copy_to(space, "halo regions", regions_),
          copy_to(space, "halo refinements", refinements_),
          {space, sizes_},
          takes_means_};
}

}  // namespace partita::detail
