// Tiles a tuned phase's pieces for one policy and shape, and launches them through the library's
// chunk-level entry, alone or fused.
#pragma once

#include "miniapp/program/phase.hpp"
#include "miniapp/program/resolve.hpp"
#include "partita/backend/graph_node.hpp"

namespace partita {

enum class Role {
  compared,
  common,  // one task of one piece, which runs as teams whatever the policy and shape
};

template <class Body>
struct PhaseWork {
  std::string label;
  std::vector<Extents> extents;              // of each piece
  std::array<std::vector<Body>, 2> bodies;   // by parity; the second is empty if both are the same
  std::vector<std::int64_t> first_piece{0};  // of each task, and the end

  int tasks() const { return static_cast<int>(first_piece.size()) - 1; }
  int parities() const { return bodies[1].empty() ? 1 : 2; }
  bool is_one_piece(int slot) const { return first_piece[slot + 1] - first_piece[slot] == 1; }
};

// Each piece's body, in the device's memory.
template <class B>
struct BodyTable {
  using Body = B;

  // So that a GPU reads it in few loads.
  struct alignas(16) Entry {
    Body body;
  };

  const Entry* entries;

  KOKKOS_FORCEINLINE_FUNCTION Body operator[](std::uint32_t piece) const {
    return Entry(entries[piece]).body;
  }
};

template <class Body, Role role>
class TunedLauncher : public Launcher {
 public:
  TunedLauncher(const PhaseWork<Body>& work, Policy policy, const LaunchShape& shape)
      : work_(work), dispatch_(resolve<Body>(policy, shape)), alone_(work.tasks()) {
    std::int64_t cells = 0;
    for (const Extents& extents : work.extents) cells += extents.cells();
    table_grain_ = grain(cells, 16);
    for (int slot = 0; slot < work.tasks(); ++slot) {
      if (!work.is_one_piece(slot)) continue;
      const Extents& extents = work.extents[work.first_piece[slot]];
      alone_[slot].tiling = tiling_of(extents, grain(extents.cells(), 1));
      alone_[slot].chunk_count = ceil_div(alone_[slot].tiling.items(), items_per_chunk());
    }
  }

  void build_table() override {
    std::vector<std::int64_t> cells;
    cells.reserve(work_.extents.size());
    for (const Extents& extents : work_.extents) cells.push_back(extents.cells());
    table_ = {main_instance().space, table_tilings(), cells, items_per_chunk()};
    for (int parity = 0; parity < work_.parities(); ++parity) {
      std::vector<Entry> entries;
      entries.reserve(cells.size());
      for (const Body& body : work_.bodies[parity]) entries.push_back({body});
      bodies_[parity] = upload("bodies", entries);
    }
  }

  bool has_task_of_many_pieces() const override { return work_.first_piece.back() > work_.tasks(); }

  void launch_task(const Instance& instance, int slot, int parity) const override {
    dispatch_task(instance.space, slot, parity, LaunchFor{work_.label});
  }

  void launch_fused(const Instance& instance, int first_slot, int last_slot,
                    int parity) const override {
    if (last_slot - first_slot == 1) return launch_task(instance, first_slot, parity);
    launch_chunks(instance, chunks_of(first_slot, last_slot), parity);
  }

  PhaseLaunch fuse_in_space() const override {
    PhaseLaunch launch;
    if constexpr (is_box_tiling<Tiling> && role == Role::compared) {
      launch = [this,
                table = table_.in_space(main_instance().space, table_tilings(), work_.extents)](
                   const Instance& instance, int parity) {
        launch_chunks(instance, table.all(), parity);
      };
    }
    return launch;
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    dispatch_task(Space(), slot, parity, AppendNode{work_.label, node});
  }

  int chunk_count(int slot) const override {
    return static_cast<int>(chunks_of(slot, slot + 1).count);
  }

  void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first, [[maybe_unused]] int last,
                  [[maybe_unused]] int parity) const override {
    if constexpr (!on_gpu) {
      const PieceTable<BodyTable<Body>> source = table_of_task(slot, parity);
      for (int chunk = first; chunk < last; ++chunk) run_lane(source, chunk, 0);
    }
  }

  UsedShape shape(bool fused) const override {
    UsedShape used;
    if (role == Role::common) return used;
    const Policy policy = dispatch_.policy;
    const bool tiled = dispatch_.tile[0] > 0;
    if (policy == Policy::team) {
      used.team = dispatch_.team;
      used.vector = dispatch_.vector;
      used.league = dispatch_.league;
    }
    used.segment = dispatch_.segment;
    if (!needs_team<Body> && (dispatch_.cells > 0 || (!on_gpu && fused && !tiled)))
      used.cells = static_cast<int>(table_grain_);
    if (tiled) used.tile = tile_used(fused);
    if (on_gpu && policy == Policy::range) used.block_limit = Dispatch::most_range_block;
    if (on_gpu && policy == Policy::mdrange && !tiled) used.tile_threads = dispatch_.team;
    return used;
  }

 private:
  using Tiling = typename Body::Tiling;
  using Entry = typename BodyTable<Body>::Entry;

  struct Alone {
    Tiling tiling;
    std::int64_t chunk_count = 0;
  };

  std::int64_t grain(std::int64_t cells, int items_per_thread) const {
    if (has_segments<Body> && (on_gpu || role == Role::common)) return dispatch_.segment;
    if (on_gpu || dispatch_.cells > 0) return dispatch_.cells;
    if (const auto& tile = dispatch_.tile; tile[0] > 0)
      return std::int64_t{tile[0]} * tile[1] * tile[2];
    return has_segments<Body> ? host_grain(cells, dispatch_.host_threads, items_per_thread, 1 << 15,
                                           dispatch_.segment)
                              : host_grain(cells, dispatch_.host_threads, items_per_thread);
  }

  Tiling tiling_of(const Extents& extents, std::int64_t grain) const {
    if constexpr (std::is_same_v<Tiling, BlockTiling>)
      if (dispatch_.tile[0] > 0) return Tiling(extents, dispatch_.given_tile(extents.j));
    return Tiling(extents, grain);
  }

  std::vector<Tiling> table_tilings() const {
    std::vector<Tiling> tilings;
    tilings.reserve(work_.extents.size());
    for (const Extents& extents : work_.extents)
      tilings.push_back(tiling_of(extents, table_grain_));
    return tilings;
  }

  // A flat array and a GPU's table of chunks have no sides, and so take only the tile's size.
  std::array<int, 3> tile_used(bool fused) const {
    if (on_gpu && (fused || !is_box_tiling<Tiling>)) return {lanes, dispatch_.team / lanes, 1};
    return is_box_tiling<Tiling> ? dispatch_.tile
                                 : std::array{static_cast<int>(table_grain_), 1, 1};
  }

  int items_per_chunk() const {
    return needs_team<Body> && dispatch_.policy == Policy::team ? 1 : lanes;
  }

  ChunkRange<Tiling> chunks_of(int first_slot, int last_slot) const {
    return table_.of_pieces(work_.first_piece[first_slot], work_.first_piece[last_slot]);
  }

  BodyTable<Body> bodies(int parity) const { return {bodies_[parity % work_.parities()].data()}; }

  PieceTable<BodyTable<Body>> table_of_task(int slot, int parity) const {
    return {chunks_of(slot, slot + 1), bodies(parity)};
  }

  void launch_chunks([[maybe_unused]] const Instance& instance,
                     [[maybe_unused]] const ChunkRange<Tiling>& chunks,
                     [[maybe_unused]] int parity) const {
    if constexpr (role == Role::compared) {
      with_fused_source(instance.space, chunks, bodies(parity), [&](const auto& source) {
        dispatch_(instance.space, source, LaunchFor{work_.label});
      });
    }
  }

  template <class Emit>
  void dispatch_task(const Space& space, int slot, int parity, const Emit& emit) const {
    const Body& body = work_.bodies[parity % work_.parities()][work_.first_piece[slot]];
    const OnePiece<Body> alone{{body, alone_[slot].tiling}, alone_[slot].chunk_count};
    if constexpr (role == Role::common)
      dispatch_.teams(space, alone, emit);
    else if (work_.is_one_piece(slot))
      dispatch_(space, alone, emit);
    else
      dispatch_(space, table_of_task(slot, parity), emit);
  }

  const PhaseWork<Body>& work_;
  Dispatch dispatch_;
  std::vector<Alone> alone_;  // for each task of one piece
  std::int64_t table_grain_ = 0;
  ChunkTable<Tiling> table_;
  std::array<Array<Entry>, 2> bodies_;
};

}  // namespace partita
