#include "partitions/halo_plan.hpp"

#include "partitions/exchange/source_finder.hpp"

namespace partita {
namespace {

class HaloPlanner {
 public:
  HaloPlanner(const Layout& own, const HaloRules& rules)
      : own_(own), rules_(rules), numbers_(whole_.size(), on_another_rank) {
    for (int p = 0; p < own.size(); ++p) numbers_[own.number_in_whole(p)] = p;
  }

  HaloPlan plan() && {
    for (int p = 0; p < own_.size(); ++p) {
      add_ghosts(own_.number_in_whole(p));
      add_covered(own_[p]);
    }
    return std::move(plan_);
  }

 private:
  void add_ghosts(int partition) {
    finder_.find_ghosts(partition, sources_);
    const Partition& reader = whole_[partition];
    std::vector<GhostRegion>& ghosts = plan_.ghosts.emplace_back();
    std::vector<FineGhostRegion>& means = plan_.fine_ghosts.emplace_back();
    for (const detail::SourceRegion& region : sources_.regions) {
      const int level = whole_[region.source].level;
      if (level > reader.level)
        means.push_back({region.cells, numbers_[region.source]});
      else
        ghosts.push_back({region.cells, whole_.ratios_between(level, reader.level),
                          numbers_[region.source], detail::axis_beyond(reader.box, region.cells)});
    }
    for (const detail::SourcePart& part : sources_.parts)
      means.push_back({{part.cell, part.cell}, numbers_[part.source], part.parts});
  }

  void add_covered(const Partition& coarse) {
    std::vector<CoveredRegion>& covered = plan_.covered.emplace_back();
    const int finer = coarse.level + 1;
    if (!rules_.coupled || finer == whole_.level_count()) return;
    const Point ratios = whole_.ratios(finer);
    for (const int fine : index_.meeting(finer, refined(coarse.box, ratios)))
      covered.push_back(
          {intersection(coarse.box, coarsened(whole_[fine].box, ratios)), numbers_[fine]});
  }

  const Layout& own_;
  const Layout& whole_ = own_.whole();
  const HaloRules& rules_;
  std::vector<int> numbers_;  // among the own partitions
  BoxIndex index_{whole_};
  detail::SourceFinder finder_{whole_, index_, rules_};
  detail::Sources sources_;
  HaloPlan plan_;
};

}  // namespace

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules) {
  return HaloPlanner(layout, rules).plan();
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
