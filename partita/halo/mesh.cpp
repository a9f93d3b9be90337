#include "partita/halo/mesh.hpp"

#include <limits>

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

HaloRules rules_of(const HaloSpec& spec) {
  for (const int width : spec.ghosts)
    if (width < 0) refuse_mesh("spec.ghosts has a width of " + std::to_string(width));
  return {{spec.ghosts[0], spec.ghosts[1], spec.ghosts[2]},
          spec.periodic,
          /*coupled=*/false,
          spec.corners,
          spec.prolongation,
          spec.walls};
}

void append(std::vector<std::int64_t>& numbers, const Box& box) {
  numbers.insert(numbers.end(), box.lo.begin(), box.lo.end());
  numbers.insert(numbers.end(), box.hi.begin(), box.hi.end());
}

std::string box_text(const std::int64_t* at) {
  return to_string({{at[0], at[1], at[2]}, {at[3], at[4], at[5]}}, 3);
}

// An absent domain is given as an empty box, which no domain can be.
constexpr Box no_domain{{0, 0, 0}, {-1, -1, -1}};

std::string domain_text(const std::int64_t* at) { return at[3] < at[0] ? "not set" : box_text(at); }

// The inputs that a layout has beyond these are left empty.
enum InputNumber { box_input, level_input, dimensions_input, ratio_input, domain_input };

std::vector<SharedInput> inputs_without_mesh(const HaloSpec& spec, const std::vector<int>& owners) {
  std::vector<std::int64_t> walls;
  for (const auto& sides : spec.walls)
    for (const Wall wall : sides) walls.push_back(static_cast<int>(wall));
  std::vector<SharedInput> inputs{
      {"box", 6, {}, box_text, "boxes"},
      {"the level of box", 1, {}, {}, "boxes that have a level"},
      {"the number of dimensions", 1, {0}},
      {"the ratio of level", 3, {}, {}, "levels"},
      {"the domain of level", 6, {}, domain_text, "levels"},
      {"the owner of box", 1, {owners.begin(), owners.end()}, {}, "owners"},
      {"spec.ghosts", 3, {spec.ghosts.begin(), spec.ghosts.end()}},
      {"spec.corners", 1, {spec.corners ? 1 : 0}},
      {"spec.periodic", 3, {spec.periodic.begin(), spec.periodic.end()}},
      {"spec.between_levels", 1, {spec.between_levels ? 1 : 0}},
      {"spec.prolongation", 1, {static_cast<int>(spec.prolongation)}},
      {"spec.walls", 6, walls},
      {"spec.domain", 6, {}, domain_text}};
  append(inputs.back().numbers, spec.domain.value_or(no_domain));
  return inputs;
}

[[noreturn]] void refuse_large_box(int number, const Box& box) {
  throw std::length_error("partita::Halo: " + named(number, box) +
                          " has more cells than an int can count; chop it into smaller boxes");
}

}  // namespace

std::vector<SharedInput> shared_inputs(const std::vector<Box>& boxes, const HaloSpec& spec,
                                       const std::vector<int>& owners) {
  std::vector<SharedInput> inputs = inputs_without_mesh(spec, owners);
  for (const Box& box : boxes) append(inputs[box_input].numbers, box);
  return inputs;
}

std::vector<SharedInput> shared_inputs(const Layout& layout, const HaloSpec& spec,
                                       const std::vector<int>& owners) {
  std::vector<SharedInput> inputs = inputs_without_mesh(spec, owners);
  inputs[dimensions_input].numbers = {layout.dimensions()};
  for (const Partition& partition : layout.partitions()) {
    append(inputs[box_input].numbers, partition.box);
    inputs[level_input].numbers.push_back(partition.level);
  }
  for (int level = 0; level < layout.level_count(); ++level) {
    for (const std::int64_t ratio : layout.ratios(level))
      inputs[ratio_input].numbers.push_back(ratio);
    append(inputs[domain_input].numbers, layout.levels()[level].domain.value_or(no_domain));
  }
  return inputs;
}

HaloMesh::HaloMesh(const std::vector<Box>& boxes, const HaloSpec& spec,
                   const std::optional<Owners>& owners)
    : box_count(static_cast<int>(boxes.size())), rules(rules_of(spec)) {
  for (int b = 0; b < box_count; ++b)
    if (!boxes[b].empty()) add(boxes[b], 0, b);
  for (int axis = 0; axis < 3; ++axis) {
    const auto is_flat = [axis](const Partition& one) {
      return one.box.lo[axis] == 0 && one.box.hi[axis] == 0;
    };
    const bool flat = axis > 0 && layout.size() > 0 &&
                      std::all_of(layout.partitions().begin(), layout.partitions().end(), is_flat);
    has_axis[axis] = !flat || rules.widths[axis] > 0;
    may_lack_axis[axis] = flat && has_axis[axis] && !spec.periodic[axis] && !spec.domain;
  }
  settle_domains(Layout(), spec);
  require_fit_together();
  deal(owners);
}

HaloMesh::HaloMesh(const Layout& given, const HaloSpec& spec, const std::optional<Owners>& owners)
    : box_count(given.size()), rules(rules_of(spec)) {
  layout = Layout(given.dimensions());
  std::fill_n(has_axis.begin(), given.dimensions(), true);
  std::fill(rules.widths.begin() + given.dimensions(), rules.widths.end(), 0);
  for (int b = 0; b < box_count; ++b) add(given[b].box, given[b].level, b);
  for (int level = 1; level < layout.level_count(); ++level)
    layout.set_ratios(level, given.ratios(level));
  if (const auto obstacle = obstacle_to_refining(layout)) refuse_mesh(*obstacle);
  rules.coupled = layout.level_count() > 1 && spec.between_levels;
  settle_domains(given, spec);
  require_fit_together();
  deal(owners);
}

void HaloMesh::add(const Box& box, int level, int number) {
  layout.add(box, level, halo_origin);
  layout.level(level).source.clear();  // so that later messages give the box's number
  const Point sides = grown(box, rules.widths).extents();
  if (*std::max_element(sides.begin(), sides.end()) > std::numeric_limits<int>::max())
    refuse_large_box(number, box);
  numbers.push_back(number);
}

void HaloMesh::put_in_order(LoopOrder wanted) {
  order = wanted;
  if (order.fastest == 0) return;
  for (int axis = layout.dimensions(); axis < 3; ++axis) {
    rules.periodic[axis] = false;
    rules.walls[axis] = {};
  }
  layout = order.of(layout);
  index = BoxIndex(layout);
  for (Holder& holder : holders) holder.corner = order.of(holder.corner);
  rules.widths = order.of(rules.widths);
  rules.periodic = order.of(rules.periodic);
  rules.walls = order.of(rules.walls);
}

HaloMesh HaloMesh::faces(int axis) const {
  const auto refuse = [](const std::string& cause) {
    throw std::invalid_argument("partita::Halo::faces: " + cause);
  };
  if (!has_axis[axis]) refuse("the mesh has no axis " + std::to_string(axis));
  if (rules.staggered[order.axis(axis)] != 0)
    refuse("this halo is already on the faces across axis " + std::to_string(axis));
  if (rules.coupled)
    refuse(
        "staggered fields cannot be filled between levels; to fill each level from its own boxes, "
        "set spec.between_levels to false");
  HaloMesh staggered = *this;
  staggered.rules.staggered[order.axis(axis)] = 1;
  return staggered;
}

void HaloMesh::require_int_cells() const {
  for (int p = 0; p < layout.size(); ++p)
    if (grown(indices(p), rules.widths).volume() > std::numeric_limits<int>::max())
      refuse_large_box(numbers[p], order.of(layout[p].box));
}

// On a mesh of leaves no level need fill the domain, so the bounding box is that of all levels.
void HaloMesh::settle_domains(const Layout& given, const HaloSpec& spec) {
  if (spec.domain && spec.domain->empty())
    refuse_mesh("spec.domain, " + to_string(*spec.domain, 3) + ", is empty");
  if (layout.size() == 0) return;
  int coarsest = 0;
  while (layout.levels()[coarsest].boxes == 0) ++coarsest;
  layout.level(0).domain = spec.domain;
  std::optional<int> stated;  // the coarsest level that has a domain
  if (spec.domain) stated = 0;
  for (int level = given.level_count() - 1; !spec.domain && level >= 0; --level) {
    if (given.levels()[level].domain) stated = level;
    if (level < layout.level_count()) layout.level(level).domain = given.levels()[level].domain;
  }
  if (stated > coarsest)
    layout.level(coarsest).domain = coarsened(given.levels()[*stated].domain.value_or(Box{}),
                                              given.ratios_between(coarsest, *stated));
  if (stated) return;
  std::optional<Box>& bounds = layout.level(coarsest).domain;
  for (const Partition& partition : layout.partitions()) {
    const Box box = coarsened(partition.box, layout.ratios_between(coarsest, partition.level));
    bounds = hull(bounds.value_or(box), box);
  }
}

void HaloMesh::require_fit_together() {
  const auto name = [&](int p) { return named(numbers[p], layout[p].box); };
  const std::vector<Box> domains = layout.domains();
  for (int p = 0; p < layout.size(); ++p) {
    const Box& domain = domains[layout[p].level];
    if (!(intersection(layout[p].box, domain) == layout[p].box))
      refuse_mesh(name(p) + " leaves the domain, " + to_string(domain, 3));
  }
  index = BoxIndex(layout);
  for (const Overlap& overlap : find_overlaps(layout, index, 1))
    refuse_mesh(name(overlap.later) + " overlaps " + name(overlap.earlier) +
                " so a ghost cell could have two values; give the boxes in global indices");
}

void HaloMesh::deal(const std::optional<Owners>& owners) {
  if (owners && static_cast<int>(owners->of_boxes.size()) != box_count)
    refuse_mesh("there are " + std::to_string(box_count) + " boxes, but " +
                std::to_string(owners->of_boxes.size()) +
                " ranks for them; every rank gives all boxes");
  rank = owners ? owners->own_rank : 0;
  holders.reserve(layout.size());
  for (int b = 0; b < box_count; ++b) {
    const int owner = owners ? owners->of_boxes[b] : 0;
    if (owners && (owner < 0 || owner >= owners->ranks))
      refuse_mesh("box " + std::to_string(b) + " belongs to rank " + std::to_string(owner) +
                  ", but the communicator has " + std::to_string(owners->ranks));
    if (const auto p = static_cast<int>(holders.size()); p < layout.size() && numbers[p] == b)
      holders.push_back({owner, views, grown(layout[p].box, rules.widths).lo});
    if (owner != rank) continue;
    own_boxes.push_back(b);
    ++views;
  }
}

}  // namespace partita::detail
