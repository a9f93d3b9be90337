#include "partita/detail/halo_mesh.hpp"

#include <limits>

#include "partitions/halo_plan.hpp"
#include "partitions/overlaps.hpp"

namespace partita::detail {
namespace {

const Origin halo_origin{"partita::Halo"};

std::string named(int number, const Box& box) {
  return "box " + std::to_string(number) + ", " + to_string(box, 3) + ",";
}

[[noreturn]] void refuse_mesh(const std::string& cause) {
  throw std::invalid_argument("partita::Halo: " + cause);
}

Point widths_of(const HaloSpec& spec) {
  for (const int width : spec.ghosts)
    if (width < 0) refuse_mesh("spec.ghosts has a width of " + std::to_string(width));
  return {spec.ghosts[0], spec.ghosts[1], spec.ghosts[2]};
}

}  // namespace

HaloMesh::HaloMesh(const std::vector<Box>& boxes, const HaloSpec& spec)
    : box_count(static_cast<int>(boxes.size())), widths(widths_of(spec)) {
  for (int b = 0; b < box_count; ++b)
    if (!boxes[b].empty()) add(boxes[b], 0, b);
  settle_domains(Layout(), spec);
  require_fit_together();
}

HaloMesh::HaloMesh(const Layout& given, const HaloSpec& spec)
    : box_count(given.size()), widths(widths_of(spec)) {
  for (int b = 0; b < box_count; ++b) add(given[b].box, given[b].level, b);
  for (int level = 1; level < layout.level_count(); ++level) {
    const Point ratios = given.ratios(level);
    if (*std::min_element(ratios.begin(), ratios.end()) < 1)
      refuse_mesh("level " + std::to_string(level) + " has the ratio " + ratio_text(given, level));
    layout.set_ratios(level, ratios);
  }
  if (const auto obstacle = obstacle_to_refining(layout)) refuse_mesh(*obstacle);
  settle_domains(given, spec);
  require_fit_together();
}

void HaloMesh::add(const Box& box, int level, int number) {
  layout.add(box, level, halo_origin);
  if (grown(box, widths).volume() > std::numeric_limits<int>::max())
    throw std::length_error("partita::Halo: " + named(number, box) +
                            " has more cells than an int can count; chop it into smaller boxes");
  numbers.push_back(number);
}

// On a mesh of leaves no level need fill the domain, so the bounding box is that of all levels.
void HaloMesh::settle_domains(const Layout& given, const HaloSpec& spec) {
  if (spec.domain && spec.domain->empty())
    refuse_mesh("spec.domain, " + to_string(*spec.domain, 3) + ", is empty");
  if (layout.size() == 0) return;
  int coarsest = 0;
  while (layout.levels()[coarsest].boxes == 0) ++coarsest;
  layout.level(0).domain = spec.domain;
  bool is_stated = spec.domain.has_value();
  for (int level = 0; !spec.domain && level < std::min(given.level_count(), layout.level_count());
       ++level) {
    layout.level(level).domain = given.levels()[level].domain;
    is_stated = is_stated || (level <= coarsest && given.levels()[level].domain);
  }
  if (is_stated) return;
  std::optional<Box>& bounds = layout.level(coarsest).domain;
  for (const Partition& partition : layout.partitions()) {
    const Box box = coarsened(partition.box, layout.ratios_between(coarsest, partition.level));
    bounds = hull(bounds.value_or(box), box);
  }
}

void HaloMesh::require_fit_together() const {
  const auto name = [&](int p) { return named(numbers[p], layout[p].box); };
  const std::vector<Box> domains = layout.domains();
  for (int p = 0; p < layout.size(); ++p) {
    const Box& domain = domains[layout[p].level];
    if (!(intersection(layout[p].box, domain) == layout[p].box))
      refuse_mesh(name(p) + " leaves the domain, " + to_string(domain, 3));
  }
  for (const Overlap& overlap : find_overlaps(layout, BoxIndex(layout), 1))
    refuse_mesh(name(overlap.later) + " overlaps " + name(overlap.earlier) +
                " so a ghost cell could have two values; give the boxes in global indices");
}

}  // namespace partita::detail
