#include "partitions/exchange/remap.hpp"

#include "partitions/exchange/value_planner.hpp"
#include "partitions/leaves.hpp"

namespace partita::detail {
namespace {

[[noreturn]] void refuse_remap(const std::string& cause) {
  throw std::invalid_argument("partita::remap: " + cause);
}

bool divides(const Point& coarse, const Point& fine) {
  return fine[0] % coarse[0] == 0 && fine[1] % coarse[1] == 0 && fine[2] % coarse[2] == 0;
}

// The levels of two layouts as one list, in which those that are equally fine are one.
struct CommonLevels {
  CommonLevels(const Layout& from, const Layout& to)
      : layout(std::min(from.dimensions(), to.dimensions())) {
    const std::array both{&from, &to};
    const auto next_ratios = [&](int which) -> std::optional<Point> {
      const auto level = static_cast<int>(numbers[which].size());
      if (level == both[which]->level_count()) return std::nullopt;
      return both[which]->ratios_between(0, level);
    };
    for (Point last{1, 1, 1}; next_ratios(0) || next_ratios(1);) {
      const std::array next{next_ratios(0), next_ratios(1)};
      const Point ratios = *next[!next[1] || (next[0] && divides(*next[0], *next[1])) ? 0 : 1];
      if (!divides(last, ratios))
        refuse_remap(
            "the layouts' ratios do not fit together: of any two levels, one must be a "
            "whole number of times as fine as the other");
      const int level = layout.level_count();
      layout.set_ratios(level, ratios_of(box_of_size(ratios), box_of_size(last)));
      for (const int which : {0, 1})
        if (next[which] == ratios) numbers[which].push_back(level);
      last = ratios;
    }
  }

  // That of the first layout or the second, on the finest common level.
  Box finest_domain(const Layout& given, int which) const {
    return refined(given.domains().back(),
                   layout.ratios_between(numbers[which].back(), layout.level_count() - 1));
  }

  Layout layout;
  std::array<std::vector<int>, 2> numbers;  // of each layout's levels
};

void require_one_domain(const Layout& from, const Layout& to, const CommonLevels& common,
                        LoopOrder order) {
  const Box old_domain = common.finest_domain(from, 0);
  const Box new_domain = common.finest_domain(to, 1);
  if (old_domain == new_domain) return;
  const Point ratios = common.layout.ratios_between(0, common.layout.level_count() - 1);
  refuse_remap("the layouts must have one domain, but on level 0 the old one is " +
               to_string(order.of(coarsened(old_domain, ratios)), from.dimensions()) +
               " and the new one " +
               to_string(order.of(coarsened(new_domain, ratios)), to.dimensions()));
}

OwnedLayout uncovered_cells(const OwnedLayout& from, const CommonLevels& common) {
  Layout leaves = common.layout;
  std::vector<Holder> holders;
  for (const Leaf& leaf : leaves_of(from.layout, from.index)) {
    leaves.add(leaf.cells, common.numbers[0][from.layout[leaf.partition].level]);
    holders.push_back(from.holders[leaf.partition]);
  }
  if (leaves.cells() < from.layout.cells())
    if (const auto obstacle = from.obstacle_to_coupling()) refuse_remap(*obstacle);
  const int finest = leaves.level_count() - 1;
  for (int level = 0; level <= finest; ++level)
    leaves.level(level).domain =
        coarsened(common.finest_domain(from.layout, 0), leaves.ratios_between(level, finest));
  return {std::move(leaves), std::move(holders), from.rank, from.views};
}

}  // namespace

ExchangePlan plan_remap(const OwnedLayout& from, const OwnedLayout& to, HaloRules rules) {
  ExchangeBuilder builder(to.rank, to.views, to.views);
  if (from.layout.size() == 0 || to.layout.size() == 0) return std::move(builder).finish();
  const CommonLevels common(from.layout, to.layout);
  require_one_domain(from.layout, to.layout, common, from.order);
  const OwnedLayout leaves = uncovered_cells(from, common);
  rules.coupled = true;
  ValuePlanner planner(leaves, rules, std::move(builder));
  for (int p = 0; p < to.layout.size(); ++p)
    planner.add_cells(to.holders[p], to.layout[p].box, common.numbers[1][to.layout[p].level]);
  return std::move(planner).finish();
}

}  // namespace partita::detail
