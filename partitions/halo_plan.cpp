#include "partitions/halo_plan.hpp"

#include "partitions/exchange/source_finder.hpp"
#include "partitions/shared_halos.hpp"

namespace partita {
namespace {

void add_ghosts(const Layout& layout, int partition, const detail::Sources& sources,
                HaloPlan& plan) {
  const Partition& reader = layout[partition];
  for (const detail::SourceRegion& region : sources.regions) {
    const int level = layout[region.source].level;
    if (level > reader.level) {
      plan.fine_ghosts[partition].push_back(
          {region.cells, refined(region.image, layout.ratios_between(reader.level, level)),
           region.source});
    } else {
      plan.ghosts[partition].push_back({region.cells,
                                        shifted(region.image, negated(region.cells.lo)).lo,
                                        layout.ratios_between(level, reader.level), region.source,
                                        detail::axis_beyond(reader.box, region.cells)});
    }
  }
  for (const detail::SourcePart& part : sources.parts)
    plan.fine_ghosts[partition].push_back(
        {{part.cell, part.cell}, part.children, part.source, part.parts, part.child_volume});
}

}  // namespace

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules) {
  const Layout& whole = layout.whole();
  const Share* share = layout.share();
  const BoxIndex index(whole);
  detail::SourceFinder finder(whole, index, rules);

  // A rank must know what its own boxes read, and what the other ranks' boxes read from them.
  std::vector<bool> needed(whole.size(), share == nullptr);
  for (int p = 0; share != nullptr && p < layout.size(); ++p) {
    needed[share->own[p]] = true;
    if (share->others_run) finder.mark_possible_readers(share->own[p], needed);
  }

  HaloPlan plan;
  plan.ghosts.resize(whole.size());
  plan.fine_ghosts.resize(whole.size());
  plan.covered.resize(whole.size());
  detail::Sources sources;
  for (int p = 0; p < whole.size(); ++p) {
    if (!needed[p]) continue;
    finder.find_ghosts(p, sources);
    add_ghosts(whole, p, sources, plan);
    const int finer = whole[p].level + 1;
    if (!rules.coupled || finer == whole.level_count()) continue;
    const Point ratios = whole.ratios(finer);
    for (const int fine : index.meeting(finer, refined(whole[p].box, ratios)))
      plan.covered[p].push_back(
          {intersection(whole[p].box, coarsened(whole[fine].box, ratios)), fine});
  }
  if (share == nullptr) return plan;
  return share_of_plan(std::move(plan), *share, rules.coupled);
}

std::optional<std::string> obstacle_to_refining(const Layout& layout) {
  std::vector<Point> to_finest(layout.level_count(), {1, 1, 1});
  for (int level = layout.level_count() - 2; level >= 0; --level) {
    to_finest[level] = product(to_finest[level + 1], layout.ratios(level + 1));
    if (*std::max_element(to_finest[level].begin(), to_finest[level].end()) > 1 << 30)
      return "the finest level is over 2^30 times as fine as level 0";
  }
  for (int p = 0; p < layout.size(); ++p)
    if (!can_refine(layout[p].box, to_finest[layout[p].level]))
      return name_box(layout, p) + " has too large an index to refine";
  return std::nullopt;
}

std::optional<std::string> obstacle_to_coupling(const Layout& layout) {
  if (auto obstacle = obstacle_to_refining(layout)) return obstacle;
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    const int level = layout[p].level;
    const Point ratios = layout.ratios(level);
    if (level > 0 && !(refined(coarsened(box, ratios), ratios) == box))
      return name_box(layout, p) + " does not cover whole coarse cells at ratio " +
             ratio_text(layout, level);
  }
  return std::nullopt;
}

}  // namespace partita
