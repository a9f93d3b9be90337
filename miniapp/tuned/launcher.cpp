#include "miniapp/tuned/launcher.hpp"

namespace partita {

void PhasePieces::require_tasks(int count) const {
  const auto pieces = static_cast<std::int64_t>(extents.size());
  if (tasks() != count || first_piece.back() != pieces)
    throw std::logic_error(label + " has " + std::to_string(pieces) + " pieces in " +
                           std::to_string(tasks()) + " ended tasks, but the graph has " +
                           std::to_string(count) +
                           " tasks; call end_task() after each task's pieces");
  if (std::adjacent_find(first_piece.begin(), first_piece.end()) != first_piece.end())
    throw std::logic_error(label + " has a task with no piece");
}

ChunkLauncher::ChunkLauncher(const PhasePieces& work, const BodyTraits& body, Role role,
                             const LaunchChoice& choice)
    : work_(work),
      body_(body),
      role_(role),
      dispatch_(role == Role::common ? resolve(body, Policy::team, {})
                                     : resolve(body, choice.policy, choice.shape)) {
  std::int64_t cells = 0;
  for (const Extents& extents : work.extents) cells += extents.cells();
  table_grain_ = grain(cells, 16);
}

UsedShape ChunkLauncher::shape(bool fused) const {
  UsedShape used;
  if (role_ == Role::common) return used;
  const Policy policy = dispatch_.policy;
  const bool tiled = dispatch_.tile[0] > 0;
  if (policy == Policy::team) {
    used.team = dispatch_.team;
    used.vector = dispatch_.vector;
    used.league = dispatch_.league;
  }
  used.segment = dispatch_.segment;
  if (!body_.needs_team && (dispatch_.cells > 0 || (!on_gpu && fused && !tiled)))
    used.cells = static_cast<int>(table_grain_);
  if (tiled) used.tile = tile_used(fused);
  if (on_gpu && policy == Policy::range) used.block_limit = body_.most_range_block;
  if (on_gpu && policy == Policy::mdrange && !tiled) used.tile_threads = dispatch_.team;
  return used;
}

std::int64_t ChunkLauncher::grain(std::int64_t cells, int items_per_thread) const {
  if (body_.has_segments && (on_gpu || role_ == Role::common)) return dispatch_.segment;
  if (on_gpu || dispatch_.cells > 0) return dispatch_.cells;
  if (const auto& tile = dispatch_.tile; tile[0] > 0)
    return std::int64_t{tile[0]} * tile[1] * tile[2];
  return body_.has_segments ? host_grain(cells, dispatch_.host_threads, items_per_thread, 1 << 15,
                                         dispatch_.segment)
                            : host_grain(cells, dispatch_.host_threads, items_per_thread);
}

std::int64_t ChunkLauncher::chunks_for(std::int64_t items) const {
  return ceil_div(items, body_.needs_team && dispatch_.policy == Policy::team ? 1 : lanes);
}

// A flat array and a GPU's table of chunks have no sides, and so take only the tile's size.
std::array<int, 3> ChunkLauncher::tile_used(bool fused) const {
  if (on_gpu && (fused || !body_.has_box_tiling)) return {lanes, dispatch_.team / lanes, 1};
  return body_.has_box_tiling ? dispatch_.tile : std::array{static_cast<int>(table_grain_), 1, 1};
}

}  // namespace partita
