#include "partita/launch/spatial_order.hpp"

namespace partita::detail {
namespace {

// Runs are sorted by the tile of the layout in which they start, with i running fastest. A wide
// layout is taken in bands of j, so that one layer of tiles is still in cache when the next reads
// it.
constexpr std::int64_t band_rows = 256;

}  // namespace

void SpatialOrder::add(std::uint32_t piece, const Extents& extents, const Point& cell,
                       int component, std::uint32_t chunks) {
  Point offset;
  for (int axis = 0; axis < 3; ++axis) offset[extents.axes[axis]] = cell[axis];
  const Tile tile{component, offset[1] / tile_rows, offset[2] / tile_planes};
  const bool same_piece = !runs_.empty() && runs_.back().piece == piece;
  if (!same_piece || tile != last_tile_) {
    const std::int64_t i = extents.corner[0] + offset[0];
    const std::int64_t j = extents.corner[1] + offset[1];
    const std::int64_t k = extents.corner[2] + offset[2];
    const TileRow row{component, extents.level, floor_div(j, band_rows), floor_div(k, tile_planes),
                      floor_div(j, tile_rows)};
    rows_[row].emplace_back(i, runs_.size());
    const std::uint32_t first = same_piece ? runs_.back().end : 0;
    runs_.push_back({piece, first, first});
    last_tile_ = tile;
  }
  runs_.back().end += chunks;
}

std::vector<SpatialOrder::Run> SpatialOrder::sorted() && {
  std::vector<Run> runs;
  runs.reserve(runs_.size());
  for (auto& row : rows_) {
    std::sort(row.second.begin(), row.second.end());
    for (const auto& entry : row.second) runs.push_back(runs_[entry.second]);
  }
  return runs;
}

}  // namespace partita::detail
