#include "miniapp/fields/halo_options.hpp"

#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/value.hpp"

namespace partita {
namespace {

// On any rank. The oracles take each mean from one box.
bool has_split_ghost(const Layout& own, const HaloPlan& plan) {
  int split = 0;
  for (const std::vector<HaloRegion>& regions : plan)
    for (const HaloRegion& region : regions)
      if (region.kind == HaloRegion::Kind::split_cell) ++split;
  const bool others_run = own.share() != nullptr && !own.stands_alone();
  return (others_run ? ranks::largest(split) : split) > 0;
}

}  // namespace

HaloPlan checked_halo_plan(const Layout& own, const HaloRules& rules) {
  const Layout& layout = own.whole();
  if (rules.coupled)
    if (const auto obstacle = obstacle_to_coupling(layout))
      throw Unsupported("the levels cannot be coupled: " + *obstacle);
  const std::vector<Box> domains = layout.domains();
  for (int p = 0; p < layout.size() && rules.wraps(); ++p)
    if (!(intersection(layout[p].box, domains[layout[p].level]) == layout[p].box))
      throw Unsupported(name_box(layout, p) + " lies outside the periodic domain");
  HaloPlan plan = plan_halos(own, rules);
  if (has_split_ghost(own, plan))
    throw Unsupported(
        "the levels cannot be coupled at this radius: a ghost cell lies over several finer boxes");
  return plan;
}

}  // namespace partita
