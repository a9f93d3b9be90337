#include "partitions/stencil_graph.hpp"

#include <cmath>

namespace partita {
namespace {

enum Field { current, next, ghosts, next_ghosts, coarse_ghosts, next_coarse_ghosts };

// Ghost cells are scattered, so one costs about as much as this many updated cells.
constexpr double ghost_cost = 2;

void add_halo_phase(TaskGraphBuilder& builder, const HaloPlan& plan, bool from_coarser) {
  builder.begin_phase(from_coarser ? stencil_phase::coarse_halo : stencil_phase::halo);
  for (int p = 0; p < static_cast<int>(plan.ghosts.size()); ++p) {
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

void add_update_phase(TaskGraphBuilder& builder, const Layout& layout, const HaloPlan& plan,
                      bool ghost_cells) {
  builder.begin_phase(stencil_phase::update);
  for (int p = 0; p < layout.size(); ++p) {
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
  TaskGraphBuilder builder;
  builder.double_buffer(current, next);
  builder.double_buffer(ghosts, next_ghosts);
  builder.double_buffer(coarse_ghosts, next_coarse_ghosts);
  if (ghost_cells) {
    add_halo_phase(builder, plan, false);
    add_halo_phase(builder, plan, true);
  }
  add_update_phase(builder, layout, plan, ghost_cells);
  for (int level = layout.level_count() - 2; level >= 0; --level)
    add_average_phase(builder, layout, plan, level);
  return std::move(builder).build();
}

}  // namespace partita
