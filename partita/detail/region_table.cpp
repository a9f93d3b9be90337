#include "partita/detail/region_table.hpp"

namespace partita::detail {
namespace {

// A host takes regions in the tiles of SpatialOrder, and in that order. A line at a box's end along
// i is written by two regions and read by two more, which then all find it in cache.
template <class Tiling>
Tiling region_tiling(const Extents& extents) {
  if constexpr (std::is_same_v<Tiling, BlockTiling>) {
    const Point tile{1 << 12, SpatialOrder::tile_rows, SpatialOrder::tile_planes};
    return {extents, Point{tile[extents.axes[0]], tile[extents.axes[1]], tile[extents.axes[2]]}};
  } else {
    return {extents, Tiling::depth};
  }
}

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
      add(HaloRegion::Kind::copy, to, piece, from.at(read.lo));
      return;
    }
    const Axes axes =
        add(HaloRegion::Kind::prolongation, to, piece, from.at(coarsened(read, ratios).lo));
    refinements_.push_back(Refinement::of(ratios, read.lo, axes));
  });
}

void RegionTableBuilder::add_mean(const HaloBlock& to, const FineGhostRegion& region,
                                  const HaloBlock& from) {
  const Point ratios = ratios_of(region.children, region.cells);
  for_each_piece(region.cells, [&](const Box& piece) {
    const Box read = region.children_of(piece);
    const Axes axes = add(HaloRegion::Kind::restriction, to, piece, from.at(read.lo));
    refinements_.push_back(Refinement::of(ratios, {}, axes));
  });
  takes_means_ = true;
}

Axes RegionTableBuilder::add(HaloRegion::Kind kind, const HaloBlock& to, const Box& cells,
                             const BlockCell& from) {
  const Axes axes = copy_axes(cells);
  const Extents extents = Extents::of(cells, to.level, 1, axes);
  HaloRegion region{from,
                    to.at(cells.lo),
                    region_tiling<HaloRegion::Tiling>(extents),
                    static_cast<int>(refinements_.size()),
                    {},
                    kind};
  std::copy(axes.begin(), axes.end(), region.axes);
  if (!on_gpu) add_chunks(order_, regions_.size(), extents, region.tiling);
  regions_.push_back(region);
  sizes_.push_back({ceil_div(region.tiling.items(), lanes), cells.cells()});
  return axes;
}

void RegionTableBuilder::reserve(std::size_t regions) {
  regions_.reserve(regions);
  sizes_.reserve(regions);
  order_.reserve(on_gpu ? 0 : 2 * regions);  // a large region has several runs
}

RegionTable RegionTableBuilder::build(const Space& space) && {
  if (regions_.empty()) return {};
  return {
      copy_to(space, "halo regions", regions_), copy_to(space, "halo refinements", refinements_),
      on_gpu ? ChunkTable(space, sizes_) : ChunkTable(space, sizes_, std::move(order_).sorted()),
      std::move(sizes_), takes_means_};
}

}  // namespace partita::detail
