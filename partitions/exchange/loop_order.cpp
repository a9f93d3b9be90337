#include "partitions/exchange/loop_order.hpp"

namespace partita::detail {

// An axis that the layout lacks may come to lie before one that it has.
Layout LoopOrder::of(const Layout& layout) const {
  Layout swapped(std::max(layout.dimensions(), fastest + 1));
  for (const Partition& one : layout.partitions()) swapped.add(of(one.box), one.level);
  const std::vector<Box> domains = layout.domains();
  for (int level = 0; level < layout.level_count(); ++level) {
    swapped.level(level).domain = of(domains[level]);
    if (level > 0) swapped.set_ratios(level, of(layout.ratios(level)));
  }
  return swapped;
}

}  // namespace partita::detail
