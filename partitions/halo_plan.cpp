#include "partitions/halo_plan.hpp"

#include "partitions/exchange/source_finder.hpp"

namespace partita {

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules) {
  using Kind = HaloRegion::Kind;
  const Layout& whole = layout.whole();
  std::vector<int> own_number(whole.size(), on_another_rank);
  for (int p = 0; p < layout.size(); ++p) own_number[layout.number_in_whole(p)] = p;
  const BoxIndex index(whole);
  detail::SourceFinder finder(whole, index, rules);
  detail::Sources sources;

  HaloPlan plan(layout.size());
  for (int p = 0; p < layout.size(); ++p) {
    const Partition& own = layout[p];
    finder.find_ghosts(layout.number_in_whole(p), sources);
    for (const detail::SourceRegion& region : sources.regions) {
      const int level = whole[region.source].level;
      if (level > own.level)
        plan[p].push_back({Kind::means, region.cells, own_number[region.source]});
      else
        plan[p].push_back({Kind::ghosts, region.cells, own_number[region.source],
                           whole.ratios_between(level, own.level),
                           detail::axis_beyond(own.box, region.cells)});
    }
    for (const detail::SourcePart& part : sources.parts)
      plan[p].push_back({part.parts > 1 ? Kind::split_cell : Kind::means,
                         {part.cell, part.cell},
                         own_number[part.source]});

    if (!rules.coupled || own.level + 1 == whole.level_count()) continue;
    const Point ratios = whole.ratios(own.level + 1);
    for (const int fine : index.meeting(own.level + 1, refined(own.box, ratios)))
      plan[p].push_back({Kind::covered, intersection(own.box, coarsened(whole[fine].box, ratios)),
                         own_number[fine]});
  }
  return plan;
}

}  // namespace partita
