#include "partitions/adapt.hpp"

#include "partitions/block_tree.hpp"

namespace partita {
namespace {

using detail::ancestor_of, detail::sort_distinct;
using Locations = std::vector<std::vector<Point>>;  // on each level

[[noreturn]] void refuse_to_adapt(const std::string& cause) {
  throw std::invalid_argument("partita::adapt: " + cause);
}

Box domain_of(const Layout& mesh) {
  for (int level = 0; level < mesh.level_count(); ++level)
    if (const std::optional<Box>& stated = mesh.levels()[level].domain)
      return coarsened(*stated, mesh.ratios_between(0, level));
  std::optional<Box> bounds;
  for (const Partition& leaf : mesh.partitions()) {
    const Box box = coarsened(leaf.box, mesh.ratios_between(0, leaf.level));
    bounds = hull(bounds.value_or(box), box);
  }
  return bounds.value_or(Box{});
}

detail::BlockMesh block_mesh_of(const Layout& mesh, const std::array<bool, 3>& periodic) {
  if (mesh.size() == 0) refuse_to_adapt("the mesh has no boxes");
  detail::BlockMesh blocks;
  blocks.dimensions = mesh.dimensions();
  for (int level = 1; level < mesh.level_count(); ++level)
    if (mesh.ratios(level) != blocks.children())
      refuse_to_adapt("level " + std::to_string(level) + " has a ratio of " +
                      ratio_text(mesh, level) + ", but leaves need a ratio of 2");
  if (const auto obstacle = obstacle_to_refining(mesh)) refuse_to_adapt(*obstacle);
  const Box domain = domain_of(mesh);
  blocks.block = mesh[0].box.extents();
  blocks.roots = ratios_of(domain, mesh[0].box);
  blocks.corner = domain.lo;
  blocks.periodic = periodic;
  for (int p = 0; p < mesh.size(); ++p)
    if (mesh[p].box.extents() != blocks.block)
      refuse_to_adapt("leaves must be of equal size, but " + name_box(mesh, p) + " differs from " +
                      name_box(mesh, 0));
  if (product(blocks.roots, blocks.block) != domain.extents())
    refuse_to_adapt("the domain, " + to_string(domain, mesh.dimensions()) +
                    ", is no whole number of leaves of the size of " + name_box(mesh, 0));
  return blocks;
}

Point location_of(const Layout& mesh, int p, const detail::BlockMesh& blocks) {
  const int level = mesh[p].level;
  const Box place =
      coarsened(shifted(mesh[p].box, negated(blocks.cells_of(level, {}).lo)), blocks.block);
  if (place.cells() > 1 || !intersects(place, box_of_size(blocks.blocks_on(level, {}))))
    refuse_to_adapt(name_box(mesh, p) + " is not one of the equal leaves that tile the domain");
  return place.lo;
}

// Refuses leaves that overlap or leave a hole. From the finest level up, a level's blocks must be
// distinct and whole sets of siblings, whose parents then count as blocks of the next coarser one.
void require_tree(Locations levels, const detail::BlockMesh& blocks) {
  for (auto level = static_cast<int>(levels.size()) - 1; level >= 0; --level) {
    if (!sort_distinct(levels[level]))
      refuse_to_adapt("a box of level " + std::to_string(level) +
                      " overlaps another box; it takes a mesh of leaves, and no nested levels");
    std::vector<Point> parents;
    for (const Point& location : levels[level]) parents.push_back(ancestor_of(location, 1));
    sort_distinct(parents);
    const auto whole = level == 0 ? static_cast<std::size_t>(box_of_size(blocks.roots).cells())
                                  : parents.size() << blocks.dimensions;
    if (levels[level].size() != whole)
      refuse_to_adapt("the leaves must tile the domain, but level " + std::to_string(level) +
                      " has a hole");
    if (level > 0)
      levels[level - 1].insert(levels[level - 1].end(), parents.begin(), parents.end());
  }
}

}  // namespace

Layout adapt(const Layout& mesh, const std::vector<int>& flags,
             const std::array<bool, 3>& periodic) {
  if (static_cast<int>(flags.size()) != mesh.size())
    refuse_to_adapt("the mesh has " + std::to_string(mesh.size()) + " boxes, but there are " +
                    std::to_string(flags.size()) + " flags; give one for each box of all ranks");
  const detail::BlockMesh blocks = block_mesh_of(mesh, periodic);
  Locations leaves(mesh.level_count());
  Locations split(mesh.level_count());
  for (int p = 0; p < mesh.size(); ++p) {
    if (flags[p] < -1 || flags[p] > 1)
      refuse_to_adapt(name_box(mesh, p) + " has a flag of " + std::to_string(flags[p]) +
                      ", and not -1, 0 or +1");
    const Point location = leaves[mesh[p].level].emplace_back(location_of(mesh, p, blocks));
    // The leaf itself splits, or its parent stays split, or at least its grandparent does.
    if (const int up = 1 - flags[p]; up <= mesh[p].level)
      split[mesh[p].level - up].push_back(ancestor_of(location, up));
  }
  require_tree(std::move(leaves), blocks);

  detail::BlockTree tree(blocks, {});
  for (int level = 0; level < mesh.level_count(); ++level) {
    sort_distinct(split[level]);
    tree.split(level, split[level], {});
  }
  Layout adapted = std::move(tree).balanced_leaves();
  adapted.mesh() = mesh.mesh();
  return adapted;
}

}  // namespace partita
