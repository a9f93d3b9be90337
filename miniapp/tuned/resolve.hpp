// Fills in what a launch shape leaves open, and refuses what cannot run. Nothing is adjusted.
#pragma once

#include "miniapp/tuned/dispatch.hpp"

namespace partita {

// What a body and its tiling say of themselves. See tilings.hpp.
struct BodyTraits {
  int depth;
  int most_range_block;
  bool has_box_tiling;
  bool needs_team;
  bool has_segments;
  bool fits_a_lone_thread;

  int default_team = 0;  // only if it needs a team
  int team_segment = 0;  // these three, only if it has segments
  int lone_segment = 0;
  int (*scratch_bytes)(int segment) = nullptr;
};

template <class Body>
BodyTraits traits_of() {
  using Tiling = typename Body::Tiling;
  BodyTraits traits{Tiling::depth,    most_range_block<Tiling>, is_box_tiling<Tiling>,
                    needs_team<Body>, has_segments<Body>,       fits_a_lone_thread<Body>()};
  if constexpr (needs_team<Body>) traits.default_team = Body::default_team;
  if constexpr (has_segments<Body>) {
    traits.team_segment = Body::team_segment;
    traits.lone_segment = Body::lone_segment;
    traits.scratch_bytes = [](int segment) { return Body::scratch_bytes(segment); };
  }
  return traits;
}

// Throws Unsupported.
Dispatch resolve(const BodyTraits& body, Policy policy, const LaunchShape& wanted);

}  // namespace partita
