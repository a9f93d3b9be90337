// Tiles a tuned phase's pieces for one policy and shape, and launches them through the library's
// chunk-level entry, alone or fused.
#pragma once

#include "miniapp/program/phase.hpp"
#include "miniapp/tuned/order_in_space.hpp"
#include "miniapp/tuned/resolve.hpp"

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
      alone_[slot].chunk_count = chunks_in(alone_[slot].tiling);
    }
  }

  // A tiling lies beside its body, so that a GPU gets both with one wait.
  void build_table() override {
    std::vector<Piece<Body>> pieces(work_.extents.size());
    std::vector<PieceSize> sizes(pieces.size());
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
      pieces[piece].tiling = tiling_of(work_.extents[piece], table_grain_);
      sizes[piece] = {chunks_in(pieces[piece].tiling), work_.extents[piece].cells()};
    }
    table_ = {main_instance().space, sizes};
    for (int parity = 0; parity < work_.parities(); ++parity) {
      for (std::size_t piece = 0; piece < pieces.size(); ++piece)
        pieces[piece].body = work_.bodies[parity][piece];
      pieces_[parity] = upload("pieces", pieces);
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
      const auto runs = order_in_space(
          work_.extents, [&](const Extents& extents) { return tiling_of(extents, table_grain_); });
      launch = [this, table = table_.reordered(main_instance().space, runs)](
                   const Instance& instance, int parity) {
        launch_chunks(instance, table.all(), parity);
      };
    }
    return launch;
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    dispatch_task(Space(), slot, parity, AppendChunks{work_.label, node});
  }

  int chunk_count(int slot) const override {
    return static_cast<int>(chunks_of(slot, slot + 1).count);
  }

  void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first, [[maybe_unused]] int last,
                  [[maybe_unused]] int parity) const override {
    if constexpr (!on_gpu) {
      const Table source = table_of_task(slot, parity);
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
    if (on_gpu && policy == Policy::range) used.block_limit = most_range_block<Tiling>;
    if (on_gpu && policy == Policy::mdrange && !tiled) used.tile_threads = dispatch_.team;
    return used;
  }

 private:
  using Tiling = typename Body::Tiling;
  using Table = PieceTable<const Piece<Body>*>;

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

  // A flat array and a GPU's table of chunks have no sides, and so take only the tile's size.
  std::array<int, 3> tile_used(bool fused) const {
    if (on_gpu && (fused || !is_box_tiling<Tiling>)) return {lanes, dispatch_.team / lanes, 1};
    return is_box_tiling<Tiling> ? dispatch_.tile
                                 : std::array{static_cast<int>(table_grain_), 1, 1};
  }

  std::int64_t chunks_in(const Tiling& tiling) const {
    return ceil_div(tiling.items(),
                    needs_team<Body> && dispatch_.policy == Policy::team ? 1 : lanes);
  }

  ChunkRange chunks_of(int first_slot, int last_slot) const {
    return table_.of_pieces(work_.first_piece[first_slot], work_.first_piece[last_slot]);
  }

  const Piece<Body>* pieces(int parity) const { return pieces_[parity % work_.parities()].data(); }

  Table table_of_task(int slot, int parity) const {
    const ChunkRange own = chunks_of(slot, slot + 1);
    return {pieces(parity), own.chunks, own.count};
  }

  void launch_chunks([[maybe_unused]] const Instance& instance,
                     [[maybe_unused]] const ChunkRange& chunks, [[maybe_unused]] int parity) const {
    if constexpr (role == Role::compared) {
      with_fused_source(instance.space, chunks, pieces(parity), [&](const auto& source) {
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
  ChunkTable table_;
  std::array<Array<Piece<Body>>, 2> pieces_;
};

}  // namespace partita
