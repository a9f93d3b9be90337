#include "partitions/exchange/fill.hpp"

#include "partitions/exchange/block_stencil.hpp"
#include "partitions/exchange/value_planner.hpp"

namespace partita::detail {

ExchangePlan plan_fill(const OwnedLayout& mesh, const HaloRules& rules) {
  const Layout& layout = mesh.layout;
  // Memory that is reserved and not used is never touched.
  const std::size_t regions_of_a_box = layout.level_count() > 1 ? 48 : 28;
  ValuePlanner planner(mesh, rules, {mesh.rank, mesh.views, regions_of_a_box * mesh.views});
  const std::vector<bool> needed = boxes_to_plan(mesh, planner.finder());
  std::vector<BlockStencil> stencils;
  for (const Box& domain : layout.domains())
    stencils.emplace_back(mesh, stencils.size(), domain, planner.finder().rules(),
                          planner.builder());
  for (int p = 0; p < layout.size(); ++p)
    if (needed[p] && !stencils[layout[p].level].add_ghosts(p)) planner.add_ghosts(p);
  return std::move(planner).finish();
}

ExchangePlan plan_average_down(const OwnedLayout& mesh, int level) {
  const Layout& layout = mesh.layout;
  const Point ratios = layout.ratios(level + 1);
  ExchangeBuilder builder(mesh.rank, mesh.views);
  for (const int p : layout.partitions_on(level)) {
    builder.begin(mesh.holders[p]);
    for (const int fine : mesh.index.meeting(level + 1, refined(layout[p].box, ratios)))
      for (const Box& cells :
           box_pieces(intersection(layout[p].box, coarsened(layout[fine].box, ratios))))
        builder.add({mesh.holders[p], cells, mesh.holders[fine], refined(cells, ratios),
                     RegionShape::Kind::means, ratios});
  }
  ExchangePlan plan = std::move(builder).finish();
  plan.number = 1 + level;
  return plan;
}

}  // namespace partita::detail
