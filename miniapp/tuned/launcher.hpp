// Tiles a tuned phase's pieces for one policy and shape, and launches them through the library's
// chunk-level entry, alone or fused.
#pragma once

#include "miniapp/program/phase.hpp"
#include "miniapp/tuned/resolve.hpp"

namespace partita {

enum class Role {
  compared,
  common,  // one task of one piece, which runs as teams whatever the policy and shape
};

struct PhasePieces {
  std::string label;
  std::vector<Extents> extents = {};         // of each piece
  std::vector<std::int64_t> first_piece{0};  // of each task, and the end

  int tasks() const { return static_cast<int>(first_piece.size()) - 1; }
  bool is_one_piece(int slot) const { return first_piece[slot + 1] - first_piece[slot] == 1; }

  // Throws std::logic_error unless all pieces are in so many tasks, and no task is empty.
  void require_tasks(int count) const;
};

// The part of a TunedLauncher that is the same for every type of body.
class ChunkLauncher : public Launcher {
 public:
  bool has_task_of_many_pieces() const override { return work_.first_piece.back() > work_.tasks(); }
  int chunk_count(int slot) const override {
    return static_cast<int>(chunks_of(slot, slot + 1).count);
  }
  UsedShape shape(bool fused) const override;

 protected:
  ChunkLauncher(const PhasePieces& work, const BodyTraits& body, Role role,
                const LaunchChoice& choice);

  // The size of an item, in a launch of so many cells.
  std::int64_t grain(std::int64_t cells, int items_per_thread) const;
  std::int64_t chunks_for(std::int64_t items) const;
  ChunkRange chunks_of(int first_slot, int last_slot) const {
    return table_.of_pieces(work_.first_piece[first_slot], work_.first_piece[last_slot]);
  }

  const PhasePieces& work_;
  BodyTraits body_;
  Role role_;
  Dispatch dispatch_;
  std::int64_t table_grain_ = 0;
  ChunkTable table_;
  DeviceTables memory_;  // of the table's pieces

 private:
  std::array<int, 3> tile_used(bool fused) const;
};

// Of each piece, by parity. The second list is empty if both are the same.
template <class Body>
using BodiesByParity = std::array<std::vector<Body>, 2>;

template <class Body, Role role>
class TunedLauncher : public ChunkLauncher {
 public:
  TunedLauncher(const PhasePieces& work, const BodiesByParity<Body>& bodies,
                const LaunchChoice& choice)
      : ChunkLauncher(work, traits_of<Body>(), role, choice),
        bodies_(bodies),
        alone_(work.tasks()) {
    for (int slot = 0; slot < work.tasks(); ++slot) {
      if (!work.is_one_piece(slot)) continue;
      const Extents& extents = work.extents[work.first_piece[slot]];
      alone_[slot].tiling = tiling_of(extents, grain(extents.cells(), 1));
      alone_[slot].chunk_count = chunks_for(alone_[slot].tiling.items());
    }
  }

  // A tiling lies beside its body, so that a GPU gets both with one wait.
  void build_table() override {
    std::vector<Piece<Body>> pieces(work_.extents.size());
    std::vector<PieceSize> sizes(pieces.size());
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
      pieces[piece].tiling = tiling_of(work_.extents[piece], table_grain_);
      sizes[piece] = {chunks_for(pieces[piece].tiling.items()), work_.extents[piece].cells()};
    }
    table_ = {main_instance().space, sizes};
    memory_ = {};
    for (int parity = 0; parity < parities(); ++parity) {
      for (std::size_t piece = 0; piece < pieces.size(); ++piece)
        pieces[piece].body = bodies_[parity][piece];
      pieces_[parity] = memory_.add("pieces", pieces);
    }
  }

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
      launch = [this, table = table_.reordered(main_instance().space, order_in_space())](
                   const Instance& instance, int parity) {
        launch_chunks(instance, table.all(), parity);
      };
    }
    return launch;
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    dispatch_task(Space(), slot, parity, AppendNode{work_.label, node});
  }

  void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first, [[maybe_unused]] int last,
                  [[maybe_unused]] int parity) const override {
    if constexpr (!on_gpu) {
      const Table source = table_of_task(slot, parity);
      for (int chunk = first; chunk < last; ++chunk) run_lane(source, chunk, 0);
    }
  }

 private:
  using Tiling = typename Body::Tiling;
  using Table = PieceTable<const Piece<Body>*>;

  struct Alone {
    Tiling tiling;
    std::int64_t chunk_count = 0;
  };

  int parities() const { return bodies_[1].empty() ? 1 : 2; }
  const Piece<Body>* pieces(int parity) const { return pieces_[parity % parities()]; }

  Tiling tiling_of(const Extents& extents, std::int64_t grain) const {
    if constexpr (std::is_same_v<Tiling, BlockTiling>)
      if (dispatch_.tile[0] > 0) return Tiling(extents, dispatch_.given_tile(extents.j));
    return Tiling(extents, grain);
  }

  // The table's chunks, by where their cells lie in the layout.
  std::vector<SpatialOrder::Run> order_in_space() const {
    SpatialOrder order;
    int cell[3]{};
    int component = 0;
    for (std::uint32_t piece = 0; piece < work_.extents.size(); ++piece) {
      const Tiling tiling = tiling_of(work_.extents[piece], table_grain_);
      for (std::int64_t item = 0; item < tiling.items(); item += lanes) {
        tiling.visit(item, FirstCell{cell, &component});
        order.add(piece, work_.extents[piece], {cell[0], cell[1], cell[2]}, component);
      }
    }
    return std::move(order).sorted();
  }

  Table table_of_task(int slot, int parity) const {
    const ChunkRange own = chunks_of(slot, slot + 1);
    return {pieces(parity), own.chunks, own.count};
  }

  void launch_chunks([[maybe_unused]] const Instance& instance,
                     [[maybe_unused]] const ChunkRange& chunks, [[maybe_unused]] int parity) const {
    if constexpr (role == Role::compared) {
      with_fused_source(instance.space, chunks, pieces(parity), [&](const auto& source) {
        dispatch_(instance.space, source, ThroughFunction<LaunchFor>{{work_.label}});
      });
    }
  }

  template <class Emit>
  void dispatch_task(const Space& space, int slot, int parity, const Emit& given) const {
    const ThroughFunction<Emit> emit{given};
    const Body& body = bodies_[parity % parities()][work_.first_piece[slot]];
    const OnePiece<Body> alone{{body, alone_[slot].tiling}, alone_[slot].chunk_count};
    if constexpr (role == Role::common)
      dispatch_.teams(space, alone, emit);
    else if (work_.is_one_piece(slot))
      dispatch_(space, alone, emit);
    else
      dispatch_(space, table_of_task(slot, parity), emit);
  }

  const BodiesByParity<Body>& bodies_;
  std::vector<Alone> alone_;  // for each task of one piece
  std::array<const Piece<Body>*, 2> pieces_{};
};

}  // namespace partita
