// Builds the Kokkos policy and the kernel for a source of work, and hands both to `emit`, which
// launches them or makes them a graph node. Launch shapes are explicit: the defaults differ between
// Kokkos versions, by 20% on a triad.
#pragma once

#include <functional>

#include "miniapp/program/phase.hpp"
#include "miniapp/tuned/kernels.hpp"

namespace partita {

// Wraps the `emit` that launches or that makes a graph node. A host calls a kernel once for a whole
// block of cells, so it can afford a std::function. Kokkos' code is then compiled once for each
// policy, and not again for each body.
template <class Emit>
struct ThroughFunction {
  Emit emit;

  template <class KokkosPolicy, class Kernel>
  void operator()(const KokkosPolicy& policy, const Kernel& kernel) const {
    using Member = typename KokkosPolicy::member_type;
    // A node needs a copy of the kernel, and a launch must not allocate one.
    using Held = std::conditional_t<std::is_same_v<Emit, AppendNode>, Kernel,
                                    std::reference_wrapper<const Kernel>>;
    if constexpr (on_gpu)
      emit(policy, kernel);
    else if constexpr (std::is_invocable_v<Kernel, Member>)
      emit(policy, std::function<void(const Member&)>(Held(kernel)));
    else
      emit(policy, decltype(std::function(kernel))(Held(kernel)));
  }
};

// A policy and its shape, with every choice made.
struct Dispatch {
  Policy policy;
  int host_threads;
  int team;  // also the threads of a GPU's tile
  int vector = 1;
  int league = 0;
  int segment = 0;
  int cells = 0;  // on a host, 0 lets them follow the size of the launch
  std::array<int, 3> tile{};

  static constexpr unsigned most_team(bool has_scratch) { return has_scratch ? 1024 : 512; }

  template <class Body>
  using TeamBounds = Bounds<most_team(needs_team<Body>), Body::Tiling::resident_threads>;

  template <class Source, unsigned Rank>
  using MDRange =
      Kokkos::MDRangePolicy<Space, Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                            Kokkos::IndexType<int>, TeamBounds<typename Source::Body>, LightWeight>;

  template <class Source, class Emit>
  void operator()(const Space& space, const Source& source, const Emit& emit) const {
    using Body = typename Source::Body;
    if (policy == Policy::team) return teams(space, source, emit);
    if constexpr (fits_a_lone_thread<Body>())
      if (policy == Policy::range) return emit_range(space, source, emit);
    if constexpr (!needs_team<Body>) mdrange(space, source, emit);
  }

  template <class Body, class Emit>
  void mdrange(const Space& space, const OnePiece<Body>& source, const Emit& emit) const {
    const Point grid = source.piece.tiling.grid();
    const Point sides = on_gpu && is_box_tiling<typename Body::Tiling> && tile[0] > 0
                            ? given_tile(grid[1])
                            : tile_for(grid);
    const auto rows = static_cast<int>(std::min(grid[1], most_mdrange_blocks * sides[1]));
    const auto layers = static_cast<int>(std::min(grid[2], most_mdrange_blocks * sides[2]));
    using Grid = MDRange<OnePiece<Body>, 3>;
    using Indices = typename Grid::point_type;
    emit(Grid(space, Indices{{0, 0, 0}}, Indices{{grid[0], rows, layers}},
              Indices{{sides[0], sides[1], sides[2]}}),
         GridKernel<Body>{source.piece, static_cast<int>(grid[1]), static_cast<int>(grid[2]), rows,
                          layers});
  }

  template <class Table, class Emit>
  void mdrange(const Space& space, const Table& source, const Emit& emit) const {
    const int sides = on_gpu ? team / lanes : 1;
    const auto chunks = static_cast<int>(std::min(source.chunk_count, most_mdrange_blocks * sides));
    using Grid = MDRange<Table, 2>;
    using Indices = typename Grid::point_type;
    emit(Grid(space, Indices{{0, 0}}, Indices{{lanes, chunks}}, Indices{{lanes, sides}}),
         ChunkGridKernel<Table>{source, chunks});
  }

  template <class Source, class Emit>
  void teams(const Space& space, const Source& source, const Emit& emit) const {
    using Body = typename Source::Body;
    const std::int64_t shares =
        needs_team<Body> ? source.chunk_count : ceil_div(source.chunk_count * lanes, team * vector);
    const auto count = static_cast<int>(
        std::min({shares, most_teams(team * vector), league > 0 ? league : shares}));
    Kokkos::TeamPolicy<Space, TeamBounds<typename Source::Body>, LightWeight> all(space, count,
                                                                                  team, vector);
    all.set_chunk_size(1);
    if constexpr (needs_team<Body>) {
      const int bytes = Body::scratch_bytes(segment);
      emit(all.set_scratch_size(scratch_level, Kokkos::PerTeam(bytes + scratch_alignment)),
           ScratchKernel<Source>{source, bytes});
    } else {
      emit(all, TeamKernel<Source>{source});
    }
  }

  // Kernels see a 2-D box as (i, k), so that is what a 2-D tile means where there is one row.
  Point given_tile(std::int64_t rows) const {
    return rows == 1 && tile[2] == 1 ? Point{tile[0], 1, tile[1]}
                                     : Point{tile[0], tile[1], tile[2]};
  }

  // Fills the first axis first, and gives what a thin box leaves over to the others.
  Point tile_for(const Point& grid) const {
    Point sides{1, 1, 1};
    if (!on_gpu) return sides;
    constexpr std::int64_t most_layers = 64;
    const bool one_row = grid[1] == 1;
    sides[0] = std::min<std::int64_t>(grid[0], one_row ? team : lanes);
    sides[1] = std::min(grid[1], team / sides[0]);
    sides[2] = std::min({grid[2], team / (sides[0] * sides[1]), most_layers});
    return sides;
  }
};

}  // namespace partita
