#include "partitions/block_tree.hpp"

#include <utility>

namespace partita::detail {
namespace {

// The axis with the highest differing bit decides, and of two such, the later one.
bool precedes_in_z_order(const Point& a, const Point& b) {
  int deciding = 2;
  for (const int axis : {1, 0}) {
    const std::int64_t best = a[deciding] ^ b[deciding];
    const std::int64_t other = a[axis] ^ b[axis];
    if (best < other && best < (best ^ other)) deciding = axis;
  }
  return a[deciding] < b[deciding];
}

std::optional<Point> neighbour_in(const BlockMesh& mesh, const Point& blocks, Point location,
                                  const Point& offset) {
  for (int axis = 0; axis < 3; ++axis) location[axis] += offset[axis];
  const bool crosses_pole =
      (location[1] < 0 && mesh.polar[0]) || (location[1] == blocks[1] && mesh.polar[1]);
  if (crosses_pole) location[1] -= offset[1];
  for (int axis = 0; axis < 3; ++axis) {
    if (location[axis] >= 0 && location[axis] < blocks[axis]) continue;
    if (!mesh.periodic[axis]) return std::nullopt;
    location[axis] = location[axis] < 0 ? blocks[axis] - 1 : 0;
  }
  if (crosses_pole) location[2] = (location[2] + blocks[2] / 2) % blocks[2];
  return location;
}

}  // namespace

Point BlockMesh::blocks_on(int level, const Origin& origin) const {
  Point blocks = roots;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (roots[axis] > (limits::index / block[axis]) >> level)
      throw InputError(origin,
                       "level " + std::to_string(level) + " has indices beyond the limit of 2^56");
    blocks[axis] <<= level;
  }
  return blocks;
}

Box BlockMesh::cells_of(int level, const Point& location) const {
  const std::int64_t ratio = std::int64_t{1} << level;
  return shifted(refined({location, location}, block), product(corner, {ratio, ratio, ratio}));
}

Layout BlockMesh::empty_layout(const Origin& origin) const {
  const Box domain = shifted(box_of_size(product(blocks_on(0, origin), block)), corner);
  require_valid(domain, dimensions, origin);
  Layout layout(dimensions);
  layout.level(0).domain = domain;
  layout.level(0).source = origin.source;
  return layout;
}

BlockTree::BlockTree(const BlockMesh& mesh, Origin origin)
    : mesh_(mesh), origin_(std::move(origin)), leaves_(box_of_size(mesh.roots).volume()) {
  require_partitions_within_limit(leaves_, origin_);
}

void BlockTree::require(int level, const Box& locations, const Origin& origin) {
  require_partitions_within_limit(locations.volume(), origin);
  const Box parents = coarsened(locations, 2);
  std::vector<Point> sorted;
  for (auto i = parents.lo[0]; i <= parents.hi[0]; ++i)
    for (auto j = parents.lo[1]; j <= parents.hi[1]; ++j)
      for (auto k = parents.lo[2]; k <= parents.hi[2]; ++k) sorted.push_back({i, j, k});
  split(level - 1, sorted, origin);
}

void BlockTree::split(int level, const std::vector<Point>& locations, const Origin& origin) {
  if (static_cast<int>(split_.size()) <= level) split_.resize(level + 1);
  const std::vector<Point> before = std::exchange(split_[level], {});
  std::set_union(before.begin(), before.end(), locations.begin(), locations.end(),
                 std::back_inserter(split_[level]));
  leaves_ +=
      static_cast<double>(split_[level].size() - before.size()) * ((1 << mesh_.dimensions) - 1);
  require_partitions_within_limit(leaves_, origin);
}

std::vector<Point> BlockTree::parents_of_neighbours(int level) const {
  const Point blocks = mesh_.blocks_on(level, origin_);
  std::vector<Point> parents;
  for (const Point& location : split_[level]) {
    // Along each axis, the neighbour on the other side is a sibling, except across a pole.
    Box offsets = grown({}, 1, mesh_.dimensions);
    const bool at_pole =
        (location[1] == 0 && mesh_.polar[0]) || (location[1] == blocks[1] - 1 && mesh_.polar[1]);
    for (int axis = 0; axis < mesh_.dimensions && !at_pole; ++axis)
      (location[axis] % 2 == 0 ? offsets.hi : offsets.lo)[axis] = 0;
    for_each_point(offsets, [&](const Point& offset) {
      const std::optional<Point> neighbour = neighbour_in(mesh_, blocks, location, offset);
      if (!neighbour) return;
      const Point parent = ancestor_of(*neighbour, 1);
      // Most repeats are close together, and need not wait to be sorted.
      const auto recent = parents.end() - std::min<std::ptrdiff_t>(parents.size(), 12);
      if (std::find(recent, parents.end(), parent) == parents.end()) parents.push_back(parent);
    });
  }
  sort_distinct(parents);
  return parents;
}

Layout BlockTree::balanced_leaves() && {
  for (int level = static_cast<int>(split_.size()) - 1; level > 0; --level)
    split(level - 1, parents_of_neighbours(level), origin_);

  std::vector<Point> roots;
  for_each_point(box_of_size(mesh_.roots), [&](const Point& root) { roots.push_back(root); });
  std::sort(roots.begin(), roots.end(), precedes_in_z_order);
  Layout layout = mesh_.empty_layout(origin_);
  for (const Point& root : roots) add_leaves(0, root, layout);
  for (int level = 0; level < layout.level_count(); ++level)
    layout.level(level).source = origin_.source;
  return layout;
}

void BlockTree::add_leaves(int level, const Point& location, Layout& layout) const {
  if (level == static_cast<int>(split_.size()) ||
      !std::binary_search(split_[level].begin(), split_[level].end(), location)) {
    layout.add(mesh_.cells_of(level, location), level, origin_);
    return;
  }
  for_each_point(refined({location, location}, mesh_.children()),
                 [&](const Point& child) { add_leaves(level + 1, child, layout); });
}

Point roots_of(const std::vector<ListedBlock>& blocks, int dimensions) {
  Point roots{1, 1, 1};
  for (const ListedBlock& block : blocks)
    for (int axis = 0; axis < dimensions; ++axis)
      roots[axis] = std::max(roots[axis], (block.location[axis] >> block.level) + 1);
  return roots;
}

Layout layout_of(const BlockMesh& mesh, const std::vector<ListedBlock>& blocks,
                 const Origin& origin) {
  Layout layout = mesh.empty_layout(origin);
  for (const ListedBlock& block : blocks) {
    if (!intersects({block.location, block.location},
                    box_of_size(mesh.blocks_on(block.level, block.origin))))
      throw InputError(block.origin, "a block lies outside the mesh");
    layout.add(mesh.cells_of(block.level, block.location), block.level, block.origin, block.cost);
  }
  const std::int64_t siblings = 1 << mesh.dimensions;
  std::int64_t covered = 0;  // by this level and finer ones, in this level's blocks
  bool whole = true;
  for (int level = layout.level_count() - 1; level >= 0; --level) {
    whole = whole && covered % siblings == 0;
    covered = covered / siblings + layout.level(level).boxes;
    layout.level(level).source = origin.source;
  }
  if (!whole || covered != box_of_size(mesh.roots).cells())
    throw InputError(origin, "its " + std::to_string(blocks.size()) +
                                 " blocks do not add up to a whole mesh; is it cut short, or an "
                                 "output of part of the mesh?");
  return layout;
}

}  // namespace partita::detail
