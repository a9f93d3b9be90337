#include "partita/halo/region_table.hpp"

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

// The chunks are most of a GPU's table, so it lists them itself.
struct ListChunks {
  using value_type = std::int64_t;

  const Region* regions;
  const TiledShape* shapes;
  Chunk* chunks;

  KOKKOS_FUNCTION void operator()(int region, std::int64_t& before, bool is_final) const {
    const int count = shapes[regions[region].shape].chunks;
    for (int index = 0; is_final && index < count; ++index)
      chunks[before + index] = {static_cast<std::uint32_t>(region),
                                static_cast<std::uint32_t>(index)};
    before += count;
  }
};

// The index in its View of a chunk's first cell.
Point first_index(const Region& region, const TiledShape& shape, const Chunk& chunk) {
  Point index{};
  if (region.to.block < 0) return index;
  int cell[3]{};
  int component = 0;
  shape.tiling.visit(chunk.index, FirstCell{cell, &component});
  for (int n = 0; n < 3; ++n) index[shape.axes[n]] = region.to.index[shape.axes[n]] + cell[n];
  return index;
}

[[maybe_unused]] void sort_in_space(Chunk* chunks, const std::vector<std::int64_t>& first_chunk,
                                    const std::vector<Region>& regions,
                                    const std::vector<TiledShape>& shapes,
                                    const OwnedLayout& mesh) {
  constexpr Point tile{1, SpatialOrder::tile_rows, SpatialOrder::tile_planes};
  const std::vector<Chunk> by_view(chunks, chunks + first_chunk.back());
  SpatialOrder order;
  for (int p = 0; p < mesh.layout.size(); ++p) {
    if (!mesh.owns(p)) continue;
    const Holder& view = mesh.holders[p];
    const Point origin = refined(coarsened({view.corner, view.corner}, tile), tile).lo;
    const Extents extents = Extents::of({origin, origin}, mesh.layout[p].level);
    for (auto n = first_chunk[view.block]; n < first_chunk[view.block + 1]; ++n) {
      const Region& region = regions[by_view[n].piece];
      Point place = first_index(region, shapes[region.shape], by_view[n]);
      for (int axis = 0; axis < 3; ++axis) place[axis] += view.corner[axis] - origin[axis];
      order.add(view.block, extents, place, 0);
    }
  }
  for (const SpatialOrder::Run& run : std::move(order).sorted())
    chunks = std::copy_n(by_view.begin() + first_chunk[run.piece] + run.first, run.end - run.first,
                         chunks);
}

}  // namespace

TiledShape::TiledShape(const RegionShape& shape, int dimensions)
    : kind(shape.kind), mirrored(shape.mirrored) {
  const auto wide = [](const std::array<int, 3>& ints) { return Point{ints[0], ints[1], ints[2]}; };
  Box dealt = shifted(box_of_size(wide(shape.extent)), wide(shape.skipped));
  cells = static_cast<int>(dealt.cells());
  if (kind == RegionShape::Kind::slopes) dealt = coarsened(dealt, wide(shape.ratio));
  const Axes order = copy_axes(dealt);
  tiling = region_tiling<Tiling>(Extents::of(dealt, 0, 1, order));
  chunks = static_cast<int>(ceil_div(tiling.items(), lanes));
  refinement = Refinement::of(wide(shape.ratio), wide(shape.skipped), order);
  for (int n = 0; n < 3; ++n) {
    axes[n] = order[n];
    has_axis[n] = order[n] < dimensions ? 1 : 0;
    extent[n] = shape.extent[order[n]];
    if ((mirrored >> n & 1) != 0) last_if_mirrored[n] = shape.extent[n] - 1;
  }
}

TiledShapes::TiledShapes(const Space& space, const ExchangePlan& plan) {
  on_host.reserve(plan.shapes.size());
  for (const RegionShape& shape : plan.shapes) on_host.emplace_back(shape, plan.dimensions);
  on_device = for_kernels(space, "shapes of regions", on_host);
}

RegionTable::RegionTable(const Space& space, const ListByView<Region>& list,
                         const TiledShapes& shapes, const OwnedLayout* mesh)
    : regions_(for_kernels(space, "regions", list.items)), first_chunk_(list.first.size()) {
  if (list.items.empty()) return;
  for (std::size_t view = 1; view < list.first.size(); ++view) {
    std::int64_t count = first_chunk_[view - 1];
    for (int n = list.first[view - 1]; n < list.first[view]; ++n) {
      const TiledShape& shape = shapes.on_host[list.items[n].shape];
      count += shape.chunks;
      cells_ += shape.cells;
      has_only_copies_ &= shape.kind == RegionShape::Kind::copy && shape.mirrored == 0;
    }
    first_chunk_[view] = count;
  }
  chunks_ = allocate_on<Chunk>(space, "chunks of regions", first_chunk_.back());
  const ListChunks list_chunks{regions_.data(), shapes.on_device.data(), chunks_.data()};
  if constexpr (on_gpu) {
    Kokkos::parallel_scan("partita::list chunks",
                          Kokkos::RangePolicy<Space>(space, 0, regions_.size()), list_chunks);
    fence(space);
  } else {
    std::int64_t before = 0;
    for (int n = 0; n < regions_.extent_int(0); ++n) list_chunks(n, before, /*is_final=*/true);
    if (mesh != nullptr) {
      sort_in_space(chunks_.data(), first_chunk_, list.items, shapes.on_host, *mesh);
      cells_of_a_thread_ =
          mesh->layout.cells() / mesh->layout.size() * mesh->views / space.concurrency();
    }
    cost_before_.resize(chunks_.size() + 1);
    for (std::size_t n = 0; n < chunks_.size(); ++n) {
      const TiledShape& shape = shapes.on_host[list.items[chunks_(n).piece].shape];
      cost_before_[n + 1] =
          cost_before_[n] + chunk_overhead + static_cast<double>(shape.cells) / shape.chunks;
    }
  }
}

}  // namespace partita::detail
