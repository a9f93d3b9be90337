// Cuts a phase's pieces for one policy and shape, and launches them alone or fused.
#pragma once

#include "miniapp/backend/graph_node.hpp"
#include "miniapp/launch/chunk_list.hpp"
#include "miniapp/launch/resolve.hpp"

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
class LauncherOf : public Launcher {
 public:
  LauncherOf(const PhaseWork<Body>& work, Policy policy, const LaunchShape& shape)
      : work_(work), dispatch_(resolve<Body>(policy, shape)), alone_(work.tasks()) {
    std::int64_t cells = 0;
    for (const Extents& extents : work.extents) cells += extents.cells();
    table_grain_ = grain(cells, 16);
    for (int slot = 0; slot < work.tasks(); ++slot) {
      if (!work.is_one_piece(slot)) continue;
      const std::int64_t piece = work.first_piece[slot];
      alone_[slot].cut = cut_of(work.extents[piece], grain(work.extents[piece].cells(), 1));
      alone_[slot].chunk_count = chunks_in(alone_[slot].cut);
    }
  }

  void build_table() override {
    std::vector<Piece<Body>> pieces(work_.extents.size());
    std::vector<std::int64_t> counts(pieces.size());
    chunk_costs_.resize(pieces.size());
    first_chunk_.assign(1, 0);
    std::int64_t total = 0;
    for (int slot = 0; slot < work_.tasks(); ++slot) {
      for (auto piece = work_.first_piece[slot]; piece < work_.first_piece[slot + 1]; ++piece) {
        pieces[piece].cut = cut_of(work_.extents[piece], table_grain_);
        counts[piece] = chunks_in(pieces[piece].cut);
        chunk_costs_[piece] = chunk_overhead + static_cast<double>(work_.extents[piece].cells()) /
                                                   static_cast<double>(counts[piece]);
        total += counts[piece];
      }
      first_chunk_.push_back(total);
    }
    by_task_ = {chunks_by_piece(counts), chunk_costs_};
    for (int parity = 0; parity < work_.parities(); ++parity) {
      for (std::size_t piece = 0; piece < pieces.size(); ++piece)
        pieces[piece].body = work_.bodies[parity][piece];
      pieces_[parity] = upload("pieces", pieces);
    }
  }

  bool has_task_of_many_pieces() const override { return work_.first_piece.back() > work_.tasks(); }

  void launch_task(const Instance& instance, int slot, int parity) const override {
    dispatch_task(instance.space, slot, parity, Launch{work_.label});
  }

  void launch_fused(const Instance& instance, int first_slot, int last_slot,
                    int parity) const override {
    if (last_slot - first_slot == 1) return launch_task(instance, first_slot, parity);
    launch_chunks(instance, by_task_, first_chunk_[first_slot], first_chunk_[last_slot], parity);
  }

  PhaseLaunch fuse_in_space() const override {
    PhaseLaunch launch;
    if constexpr (is_box_cut<Cut> && role == Role::compared) {
      const auto table_cut = [&](const Extents& extents) { return cut_of(extents, table_grain_); };
      launch = [this, list = ChunkList(chunks_in_space(work_.extents, table_cut), chunk_costs_)](
                   const Instance& instance, int parity) {
        launch_chunks(instance, list, 0, first_chunk_.back(), parity);
      };
    }
    return launch;
  }

  void append_task(GraphNode& node, int slot, int parity) const override {
    dispatch_task(Space(), slot, parity, Append{work_.label, node});
  }

  int chunk_count(int slot) const override {
    return static_cast<int>(first_chunk_[slot + 1] - first_chunk_[slot]);
  }

  void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first, [[maybe_unused]] int last,
                  [[maybe_unused]] int parity) const override {
    if constexpr (!on_gpu) {
      const PieceTable<Body> source = table_of_task(slot, parity);
      for (int chunk = first; chunk < last; ++chunk) run_lane(source, chunk, 0);
    }
  }

  Facts shape(bool fused) const override {
    Facts facts;
    const auto add = [&](bool applies, const char* name, std::int64_t value) {
      if (applies && role == Role::compared) facts.emplace_back(name, value);
    };
    const Policy policy = dispatch_.policy;
    add(policy == Policy::team, "team", dispatch_.team);
    add(policy == Policy::team, "vector", dispatch_.vector);
    add(dispatch_.league > 0, "league", dispatch_.league);
    add(policy == Policy::range && on_gpu, "block_limit", Dispatch::most_range_block);
    add(has_segments<Body>, "segment", dispatch_.segment);
    const bool tiled = dispatch_.tile[0] > 0;
    add(!needs_crew<Body> && (dispatch_.cells > 0 || (!on_gpu && fused && !tiled)), "cells",
        table_grain_);
    add(policy == Policy::mdrange && on_gpu && !tiled, "tile_threads", dispatch_.team);
    if (tiled && role == Role::compared) facts.emplace_back("tile", tile_text(tile_used(fused)));
    return facts;
  }

 private:
  using Cut = typename Body::Cut;

  static constexpr double chunk_overhead = 64;  // in cells

  struct Alone {
    Cut cut;
    std::int64_t chunk_count = 0;
  };

  struct Launch {
    const std::string& label;
    template <class KokkosPolicy, class Kernel>
    void operator()(const KokkosPolicy& policy, const Kernel& kernel) const {
      Kokkos::parallel_for(label, policy, kernel);
    }
  };

  struct Append {
    const std::string& label;
    GraphNode& node;
    template <class KokkosPolicy, class Kernel>
    void operator()(KokkosPolicy policy, const Kernel& kernel) const {
      node.ref = node.ref.then_parallel_for(label, std::move(policy), kernel);
    }
  };

  // On a host, enough items to keep every thread busy, but none too small to be worth sharing out.
  std::int64_t grain(std::int64_t cells, int items_per_thread) const {
    if (has_segments<Body> && (on_gpu || role == Role::common)) return dispatch_.segment;
    if (on_gpu || dispatch_.cells > 0) return dispatch_.cells;
    if (const auto& tile = dispatch_.tile; tile[0] > 0)
      return std::int64_t{tile[0]} * tile[1] * tile[2];
    const std::int64_t most = has_segments<Body> ? dispatch_.segment : 1 << 16;
    const std::int64_t threads = dispatch_.host_threads;
    const std::int64_t rounds =
        std::max<std::int64_t>(items_per_thread, ceil_div(cells, most * threads));
    return std::min(most, std::max<std::int64_t>(ceil_div(cells, rounds * threads),
                                                 has_segments<Body> ? 1 << 15 : 1 << 9));
  }

  Cut cut_of(const Extents& extents, std::int64_t grain) const {
    if constexpr (std::is_same_v<Cut, BlockCut>)
      if (dispatch_.tile[0] > 0) return Cut(extents, dispatch_.given_tile(extents.j));
    return Cut(extents, grain);
  }

  // A flat array and a GPU's table of chunks have no sides, and so take only the tile's size.
  std::array<int, 3> tile_used(bool fused) const {
    if (on_gpu && (fused || !is_box_cut<Cut>)) return {lanes, dispatch_.team / lanes, 1};
    return is_box_cut<Cut> ? dispatch_.tile : std::array{static_cast<int>(table_grain_), 1, 1};
  }

  std::int64_t chunks_in(const Cut& cut) const {
    return needs_crew<Body> && dispatch_.policy == Policy::team ? cut.items()
                                                                : ceil_div(cut.items(), lanes);
  }

  PieceTable<Body> table(const ChunkList& list, std::int64_t first, std::int64_t end,
                         int parity) const {
    return {pieces_[parity % work_.parities()].data(), list.chunks.data() + first, end - first};
  }

  PieceTable<Body> table_of_task(int slot, int parity) const {
    return table(by_task_, first_chunk_[slot], first_chunk_[slot + 1], parity);
  }

  void launch_chunks(const Instance& instance, const ChunkList& list, std::int64_t first,
                     std::int64_t end, int parity) const {
    [[maybe_unused]] const PieceTable<Body> all = table(list, first, end, parity);
    if constexpr (role == Role::compared && on_gpu) {
      dispatch_(instance.space, all, Launch{work_.label});
    } else if constexpr (role == Role::compared) {
      shares_.deal(&list.cost_before[first], all.chunk_count);
      dispatch_(instance.space, SharedTable<Body>{all, &shares_, shares_.size()},
                Launch{work_.label});
    }
  }

  template <class Emit>
  void dispatch_task(const Space& space, int slot, int parity, const Emit& emit) const {
    const Body& body = work_.bodies[parity % work_.parities()][work_.first_piece[slot]];
    const OnePiece<Body> alone{{body, alone_[slot].cut}, alone_[slot].chunk_count};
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
  std::array<Array<Piece<Body>>, 2> pieces_;
  ChunkList by_task_;
  std::vector<std::int64_t> first_chunk_;  // of each task, and the end
  std::vector<double> chunk_costs_;        // by piece
  mutable HostShares shares_{dispatch_.host_threads};
};

}  // namespace partita
