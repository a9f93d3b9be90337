#include "partitions/stencil_graph.hpp"

#include <cmath>
#include <numeric>

#include "partitions/space_filling_curve.hpp"

namespace partita {
namespace {

enum Field { current, next, ghosts, next_ghosts, coarse_ghosts, next_coarse_ghosts };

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
      if (std::abs(position[region.source] - position[p]) > cached_cells)
        distant += cells_per_line * region.cells.volume();
    }
  }
  return distant;
}

// The layout's own order, which follows memory, unless a curve keeps neighbours much closer.
std::vector<int> launch_order(const Layout& layout, const HaloPlan& plan) {
  std::vector<int> own(layout.size());
  std::iota(own.begin(), own.end(), 0);
  constexpr int row_bias = 4;
  const std::vector<int> curve = morton_order(layout, row_bias);
  return distant_ghosts(layout, plan, curve) < 0.75 * distant_ghosts(layout, plan, own) ? curve
                                                                                        : own;
}

void add_halo_phase(TaskGraphBuilder& builder, const std::vector<int>& order, const HaloPlan& plan,
                    bool from_coarser) {
  builder.begin_phase(from_coarser ? stencil_phase::coarse_halo : stencil_phase::halo);
  for (const int p : order) {
    std::vector<Datum> reads;
    double cost = 0;
    for (const GhostRegion& region : plan.ghosts[p]) {
      if ((region.ratio > 1) != from_coarser) continue;
      reads.push_back({current, region.source});
      cost += ghost_cost * static_cast<double>(region.cells.cells());
    }
    if (!reads.empty())
      builder.add_task(p, cost, std::move(reads), {{from_coarser ? coarse_ghosts : ghosts, p}});
  }
}

void add_update_phase(TaskGraphBuilder& builder, const std::vector<int>& order,
                      const Layout& layout, const HaloPlan& plan, bool ghost_cells) {
  builder.begin_phase(stencil_phase::update);
  for (const int p : order) {
    std::vector<Datum> reads{{current, p}};
    if (ghost_cells)
      reads.insert(reads.end(), {{ghosts, p}, {coarse_ghosts, p}});
    else
      for (const GhostRegion& region : plan.ghosts[p]) reads.push_back({current, region.source});
    builder.add_task(p, static_cast<double>(layout[p].box.cells()), std::move(reads), {{next, p}});
  }
}

void add_average_phase(TaskGraphBuilder& builder, const Layout& layout, const HaloPlan& plan,
                       int coarse_level) {
  const double children = std::pow(layout.levels()[coarse_level + 1].ratio, layout.dimensions());
  builder.begin_phase(stencil_phase::average);
  for (const int p : layout.partitions_on(coarse_level)) {
    std::vector<Datum> reads;
    double cost = 0;
    for (const CoveredRegion& region : plan.covered[p]) {
      reads.push_back({next, region.fine});
      cost += children / 2 * static_cast<double>(region.cells.cells());
    }
    if (!reads.empty()) builder.add_task(p, cost, std::move(reads), {{next, p}});
  }
}

}  // namespace

TaskGraph stencil_graph(const Layout& layout, const HaloPlan& plan, bool ghost_cells) {
  const std::vector<int> order = launch_order(layout, plan);
  TaskGraphBuilder builder;
  builder.double_buffer(current, next);
  builder.double_buffer(ghosts, next_ghosts);
  builder.double_buffer(coarse_ghosts, next_coarse_ghosts);
  if (ghost_cells) {
    add_halo_phase(builder, order, plan, false);
    add_halo_phase(builder, order, plan, true);
  }
  add_update_phase(builder, order, layout, plan, ghost_cells);
  for (int level = layout.level_count() - 2; level >= 0; --level)
    add_average_phase(builder, layout, plan, level);
  return std::move(builder).build();
}

}  // namespace partita
