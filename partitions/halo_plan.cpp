#include "partitions/halo_plan.hpp"

#include "partitions/ghost_finder.hpp"
#include "partitions/shared_halos.hpp"

namespace partita {
namespace {

// A rank must know what its own boxes read, and what the other ranks' boxes read from them.
std::vector<bool> partitions_to_plan(const detail::GhostFinder& finder, const Share& share) {
  std::vector<bool> needed(share.whole->size());
  for (const int own : share.own) {
    needed[own] = true;
    if (share.others_run)
      for (const int reader : finder.possible_readers(own)) needed[reader] = true;
  }
  return needed;
}

}  // namespace

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules) {
  const int count = layout.whole().size();
  const Share* share = layout.share();
  const detail::GhostFinder finder(layout.whole(), rules);
  const std::vector<bool> needed =
      share != nullptr ? partitions_to_plan(finder, *share) : std::vector(count, true);
  HaloPlan plan;
  for (int p = 0; p < count; ++p) {
    auto ghosts = needed[p] ? finder.ghosts_of(p) : detail::GhostsOfBox{};
    plan.ghosts.push_back(std::move(ghosts.regions));
    plan.fine_ghosts.push_back(std::move(ghosts.fine_regions));
    plan.covered.push_back(needed[p] ? finder.covered_in(p) : std::vector<CoveredRegion>{});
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
