#include "partitions/stencil_graph.hpp"

#include <cmath>
#include <numeric>

#include "partitions/space_filling_curve.hpp"

namespace partita {
namespace {

// `inbox` and `outbox` are the mirrors of an exchange. `wire` keeps all ranks' messages in one
// order.
enum Field {
  current,
  next,
  ghosts,
  next_ghosts,
  coarse_ghosts,
  next_coarse_ghosts,
  fine_ghosts,
  next_fine_ghosts,
  inbox,
  outbox,
  wire
};

// Ghost cells are scattered, so one costs about as much as this many updated cells.
constexpr double ghost_cost = 2;

// The ghost cells whose source is too far away in `order` to be still in cache.
double distant_ghosts(const Layout& layout, const HaloPlan& plan, const std::vector<int>& order) {
  constexpr std::int64_t cached_cells = 1 << 20;
  std::vector<std::int64_t> position(order.size());
  std::int64_t cells = 0;
  for (const int p : order) {
    position[p] = cells;
    cells += layout[p].box.cells();
  }
  double distant = 0;
  for (const int p : order) {
    for (const GhostRegion& region : plan.ghosts[p]) {
      const double cells_per_line =
          region.axis == 0 ? 8 : 1;  // each cell of an i face has a line to itself
      if (region.source < layout.size() &&
          std::abs(position[region.source] - position[p]) > cached_cells)
        distant += cells_per_line * region.cells.volume();
    }
  }
  return distant;
}

// The layout's own order, which follows memory, unless a curve keeps neighbours much closer.
std::vector<int> launch_order(const Layout& layout, const HaloPlan& plan) {
  std::vector<int> own(layout.size());
  std::iota(own.begin(), own.end(), 0);
  if (own.empty()) return own;
  constexpr int row_bias = 4;
  const std::vector<int> curve = morton_order(layout, row_bias);
  return distant_ghosts(layout, plan, curve) < 0.75 * distant_ghosts(layout, plan, own) ? curve
                                                                                        : own;
}

class StencilGraphBuilder {
 public:
  StencilGraphBuilder(const Layout& layout, const HaloPlan& plan, bool ghost_cells)
      : layout_(layout), plan_(plan), ghost_cells_(ghost_cells) {
    builder_.double_buffer(current, next);
    builder_.double_buffer(ghosts, next_ghosts);
    builder_.double_buffer(coarse_ghosts, next_coarse_ghosts);
    builder_.double_buffer(fine_ghosts, next_fine_ghosts);
  }

  StencilStep build() && {
    std::vector<int> order = launch_order(layout_, plan_);
    if (!plan_.exchanges.empty()) {
      const auto outer = std::stable_partition(order.begin(), order.end(), [&](int p) {
        return are_own(plan_.ghosts[p]) && are_own(plan_.fine_ghosts[p]);
      });
      add_pack_and_post(0, current);
      add_updates({order.begin(), outer});
      add_message_call(0, Phase::wait);
      order.erase(order.begin(), outer);
    }
    add_updates(order);
    for (int level = layout_.level_count() - 2; level >= 0; --level) {
      if (plan_.exchanges.size() > 1) {
        add_pack_and_post(1 + level, next);
        add_message_call(1 + level, Phase::wait);
      }
      add_averages(level);
    }
    return {std::move(builder_).build(), std::move(phases_)};
  }

 private:
  using Phase = StencilStep::Phase;

  void begin_phase(Phase phase) {
    using namespace stencil_phase;
    constexpr std::array names{halo,    coarse_halo, fine_halo, update,
                               average, pack,        messages,  messages};
    builder_.begin_phase(names[static_cast<int>(phase)]);
    phases_.push_back(phase);
  }

  bool is_own(int source) const { return source < layout_.size(); }

  template <class Region>
  bool are_own(const std::vector<Region>& regions) const {
    return std::all_of(regions.begin(), regions.end(),
                       [&](const Region& region) { return is_own(region.source); });
  }

  // All ranks have the same phases, so one that couples levels with others always has this one.
  bool has_fine_halo() const {
    return plan_.exchanges.size() > 1 ||
           std::any_of(plan_.fine_ghosts.begin(), plan_.fine_ghosts.end(),
                       [](const auto& regions) { return !regions.empty(); });
  }

  Datum cells_of(int source, Field field, int exchange) const {
    return is_own(source) ? Datum{field, source} : Datum{inbox, exchange};
  }

  void add_pack_and_post(int exchange, Field field) {
    std::vector<Datum> reads;
    double cost = 0;
    detail::for_each_sent_mirror(plan_, plan_.exchanges[exchange], [&](int, const Mirror& mirror) {
      reads.push_back({field, mirror.packed_from});
      cost += ghost_cost * mirror.cells.volume();
    });
    begin_phase(Phase::pack);
    if (!reads.empty())
      builder_.add_task(no_partition, cost, std::move(reads), {{outbox, exchange}});
    add_message_call(exchange, Phase::post);
  }

  void add_message_call(int exchange, Phase post_or_wait) {
    begin_phase(post_or_wait);
    builder_.add_host_task({}, {{outbox, exchange}, {inbox, exchange}, {wire}});
  }

  void add_halos(const std::vector<int>& partitions, bool from_coarser) {
    begin_phase(from_coarser ? Phase::coarse_halo : Phase::halo);
    for (const int p : partitions) {
      std::vector<Datum> reads;
      double cost = 0;
      for (const GhostRegion& region : plan_.ghosts[p]) {
        if (region.is_coarser() != from_coarser) continue;
        reads.push_back(cells_of(region.source, current, 0));
        cost += ghost_cost * region.cells.volume();
      }
      if (!reads.empty())
        builder_.add_task(p, cost, std::move(reads), {{from_coarser ? coarse_ghosts : ghosts, p}});
    }
  }

  void add_fine_halos(const std::vector<int>& partitions) {
    begin_phase(Phase::fine_halo);
    for (const int p : partitions) {
      std::vector<Datum> reads;
      double cost = 0;
      for (const FineGhostRegion& region : plan_.fine_ghosts[p]) {
        reads.push_back(cells_of(region.source, current, 0));
        cost += region.children.volume();
      }
      if (!reads.empty()) builder_.add_task(p, cost, std::move(reads), {{fine_ghosts, p}});
    }
  }

  void add_updates(const std::vector<int>& partitions) {
    if (ghost_cells_) {
      add_halos(partitions, false);
      add_halos(partitions, true);
    }
    if (has_fine_halo()) add_fine_halos(partitions);
    begin_phase(Phase::update);
    for (const int p : partitions) {
      std::vector<Datum> reads{{current, p}};
      if (!plan_.fine_ghosts[p].empty()) reads.push_back({fine_ghosts, p});
      if (ghost_cells_)
        reads.insert(reads.end(), {{ghosts, p}, {coarse_ghosts, p}});
      else
        for (const GhostRegion& region : plan_.ghosts[p])
          reads.push_back(cells_of(region.source, current, 0));
      builder_.add_task(p, layout_[p].box.volume(), std::move(reads), {{next, p}});
    }
  }

  void add_averages(int coarse_level) {
    const double children = box_of_size(layout_.ratios(coarse_level + 1)).volume();
    begin_phase(Phase::average);
    for (const int p : layout_.partitions_on(coarse_level)) {
      std::vector<Datum> reads;
      double cost = 0;
      for (const CoveredRegion& region : plan_.covered[p]) {
        reads.push_back(cells_of(region.fine, next, 1 + coarse_level));
        cost += children / 2 * region.cells.volume();
      }
      if (!reads.empty()) builder_.add_task(p, cost, std::move(reads), {{next, p}});
    }
  }

  const Layout& layout_;
  const HaloPlan& plan_;
  bool ghost_cells_;
  TaskGraphBuilder builder_;
  std::vector<Phase> phases_;
};

}  // namespace

TaskGraph stencil_graph(const Layout& layout, const HaloPlan& plan, bool ghost_cells) {
  return stencil_step(layout, plan, ghost_cells).graph;
}

StencilStep stencil_step(const Layout& layout, const HaloPlan& plan, bool ghost_cells) {
  return StencilGraphBuilder(layout, plan, ghost_cells).build();
}

}  // namespace partita
