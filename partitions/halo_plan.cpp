#include "partitions/halo_plan.hpp"

#include <fmt/format.h>

#include "partitions/box_index.hpp"
#include "partitions/shared_halos.hpp"

namespace partita {
namespace {

Point along(int axis, std::int64_t distance) {
  Point shift{};
  shift[axis] = distance;
  return shift;
}

class Planner {
 public:
  Planner(const Layout& layout, const HaloRules& rules)
      : layout_(layout), rules_(rules), index_(layout), domains_(layout.domains()) {}

  std::vector<GhostRegion> ghosts_of(const Partition& partition) const {
    std::vector<GhostRegion> regions;
    for (int axis = 0; axis < layout_.dimensions(); ++axis) {
      for (const int side : {-1, +1}) {
        const Box layer = beyond_face(partition.box, axis, side, rules_.radius);
        if (rules_.periodic[axis])
          find_periodic_sources(layer, partition.level, axis, regions);
        else
          find_sources(layer, partition.level, axis, 0, regions);
      }
    }
    return regions;
  }

  std::vector<CoveredRegion> covered_in(const Partition& coarse) const {
    std::vector<CoveredRegion> regions;
    const int level = coarse.level + 1;
    if (!rules_.coupled || level == layout_.level_count()) return regions;
    const Point ratios = layout_.ratios(level);
    for (const int fine : index_.meeting(level, refined(coarse.box, ratios)))
      regions.push_back({intersection(coarse.box, coarsened(layout_[fine].box, ratios)), fine});
    return regions;
  }

 private:
  // A domain thinner than the radius wraps more than once.
  void find_periodic_sources(const Box& layer, int level, int axis,
                             std::vector<GhostRegion>& regions) const {
    const std::int64_t start = domains_[level].lo[axis];
    const std::int64_t period = domains_[level].extent(axis);
    for (auto image = floor_div(layer.lo[axis] - start, period);
         image <= floor_div(layer.hi[axis] - start, period); ++image) {
      Box wanted = shifted(layer, along(axis, -image * period));
      wanted.lo[axis] = std::max(wanted.lo[axis], start);
      wanted.hi[axis] = std::min(wanted.hi[axis], start + period - 1);
      find_sources(wanted, level, axis, -image * period, regions);
    }
  }

  // Tries the level itself and then, if coupled, each coarser one for what is still missing.
  void find_sources(const Box& wanted, int level, int axis, std::int64_t wrap,
                    std::vector<GhostRegion>& regions) const {
    std::vector<Box> missing{wanted};
    for (Point ratios{1, 1, 1}; !missing.empty();
         ratios = product(ratios, layout_.ratios(level--))) {
      const std::int64_t ratio = *std::max_element(ratios.begin(), ratios.end());
      const bool last_try = !rules_.coupled || level == 0;
      std::vector<Box> still_missing;
      for (const Box& box : missing) {
        std::vector<Box> rest{box};
        for (const int source : index_.meeting(level, coarsened(box, ratios))) {
          const Box found = intersection(box, refined(layout_[source].box, ratios));
          regions.push_back(
              {shifted(found, along(axis, -wrap)), wrap, ratio, source, axis, ratios});
          if (!last_try) subtract(rest, found);
        }
        still_missing.insert(still_missing.end(), rest.begin(), rest.end());
      }
      if (last_try) return;
      missing = std::move(still_missing);
    }
  }

  const Layout& layout_;
  HaloRules rules_;
  BoxIndex index_;
  std::vector<Box> domains_;
};

}  // namespace

HaloPlan plan_halos(const Layout& layout, const HaloRules& rules) {
  if (layout.share() != nullptr)
    return share_of_plan(plan_halos(layout.whole(), rules), *layout.share(), rules.coupled);
  const Planner planner(layout, rules);
  HaloPlan plan;
  for (const Partition& partition : layout.partitions()) {
    plan.ghosts.push_back(planner.ghosts_of(partition));
    plan.covered.push_back(planner.covered_in(partition));
  }
  return plan;
}

std::optional<std::string> obstacle_to_coupling(const Layout& layout) {
  std::vector<Point> to_finest(layout.level_count(), {1, 1, 1});
  for (int level = layout.level_count() - 2; level >= 0; --level) {
    to_finest[level] = product(to_finest[level + 1], layout.ratios(level + 1));
    if (*std::max_element(to_finest[level].begin(), to_finest[level].end()) > 1 << 30)
      return "the finest level is over 2^30 times as fine as level 0";
  }
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    const int level = layout[p].level;
    const Point ratios = layout.ratios(level);
    const auto because = [&](const std::string& cause) {
      return fmt::format("box {} ({}) {}", to_string(box, layout.dimensions()),
                         layout.origin(p).text(), cause);
    };
    if (!can_refine(box, to_finest[level])) return because("has too large an index to refine");
    if (level > 0 && !(refined(coarsened(box, ratios), ratios) == box))
      return because(
          fmt::format("does not cover whole coarse cells at ratio {}", ratio_text(layout, level)));
  }
  return std::nullopt;
}

}  // namespace partita
