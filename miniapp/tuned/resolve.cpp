#include "miniapp/tuned/resolve.hpp"

namespace partita {
namespace {

void resolve_scratch(const BodyTraits& body, const LaunchShape& shape, Dispatch& dispatch) {
  const bool teams = dispatch.policy == Policy::team;
  if (dispatch.policy == Policy::mdrange)
    throw Unsupported("work that a team does together has no second axis for an MDRange");
  if (!teams && !body.fits_a_lone_thread)
    throw Unsupported("a GPU thread has no room for the team's scratch in a private array");
  require_shape(on_gpu || shape.team == 1, &LaunchShape::team, shape,
                "a host thread takes a segment alone");
  require_shape(shape.vector == 1, &LaunchShape::vector, shape,
                "this workload's teams use no vector lanes");
  dispatch.team = body.default_team;
  if (body.has_segments) {
    const int room = teams ? most_scratch_bytes - static_cast<int>(scratch_alignment)
                           : body.scratch_bytes(body.lone_segment);
    require_shape(body.scratch_bytes(shape.segment) <= room, &LaunchShape::segment, shape,
                  "this policy has " + std::to_string(room) + " bytes of scratch");
    require_shape(shape.segment % SegmentTiling::alignment == 0, &LaunchShape::segment, shape,
                  "it must be a multiple of 64");
    dispatch.segment = shape.segment > 0 ? shape.segment
                       : teams           ? body.team_segment
                                         : body.lone_segment;
  }
}

// A phase whose threads hold fewer cells than asked for keeps its own number. Launchers refuses the
// shape if all phases do.
void resolve_cells(const BodyTraits& body, const LaunchShape& shape, Dispatch& dispatch) {
  if (on_gpu) {
    dispatch.cells = shape.cells > 0 ? std::min(shape.cells, body.depth) : body.depth;
  } else {
    require_shape(shape.cells >= 64, &LaunchShape::cells, shape,
                  "a host thread takes at least 64 at a time");
    require_shape(shape.tile_size() == 0, &LaunchShape::cells, shape,
                  "on a host, the tile sets them");
    dispatch.cells = shape.cells;
  }
}

void resolve_tile(const LaunchShape& shape, Dispatch& dispatch) {
  const std::int64_t size = shape.tile_size();
  if (on_gpu) {
    require_tile(shape.tile[2] <= 64, shape, "a GPU's block is at most 64 deep");
    require_tile(size <= 512, shape, "a tile has at most 512 threads");
    require_tile(size % lanes == 0, shape,
                 "its threads must be a multiple of " + std::to_string(lanes));
    if (size > 0) dispatch.team = static_cast<int>(size);
  } else {
    require_tile(size >= 64, shape, "a host thread takes at least 64 cells at a time");
  }
  dispatch.tile = shape.tile;
}

void resolve_team(const LaunchShape& shape, int most_threads, Dispatch& dispatch) {
  require_shape(shape.vector <= lanes && (shape.vector & (shape.vector - 1)) == 0,
                &LaunchShape::vector, shape,
                on_gpu ? "it must be a power of two up to " + std::to_string(lanes)
                       : "a host thread has one lane, and the compiler vectorises its loops");
  dispatch.vector = std::max(shape.vector, 1);
  dispatch.team = shape.team > 0 ? shape.team : dispatch.team / dispatch.vector;
  dispatch.league = shape.league;
  const std::int64_t threads = std::int64_t{dispatch.team} * dispatch.vector;
  require_shape(threads <= most_threads, &LaunchShape::team, shape,
                "a team has at most " + std::to_string(most_threads) + " threads here");
  require_shape(threads % lanes == 0, &LaunchShape::team, shape,
                "team x vector must be a multiple of " + std::to_string(lanes));
}

}  // namespace

Dispatch resolve(const BodyTraits& body, Policy policy, const LaunchShape& wanted) {
  const LaunchShape shape = wanted.under(policy);
  Dispatch dispatch{policy, on_gpu ? 1 : Space().concurrency(), on_gpu ? 256 : 1};
  if (body.needs_team)
    resolve_scratch(body, shape, dispatch);
  else
    resolve_cells(body, shape, dispatch);
  resolve_tile(shape, dispatch);
  resolve_team(shape,
               on_gpu ? static_cast<int>(Dispatch::most_team(body.needs_team))
                      : std::min(dispatch.host_threads, 64),
               dispatch);
  return dispatch;
}

}  // namespace partita
