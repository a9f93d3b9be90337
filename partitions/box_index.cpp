#include "partitions/box_index.hpp"

#include <limits>

namespace partita {
namespace {

constexpr int leaf_size = 6;

Point doubled_centre(const Box& box) {
  return {box.lo[0] + box.hi[0], box.lo[1] + box.hi[1], box.lo[2] + box.hi[2]};
}

// The lattice has no slots unless the boxes are equal, aligned, distinct and not too sparse.
BoxIndex::Lattice lattice_of(const Layout& layout, const std::vector<int>& partitions) {
  BoxIndex::Lattice lattice{layout[partitions[0]].box, layout[partitions[0]].box.extents(), {}, {}};
  for (const int p : partitions) {
    if (layout[p].box.extents() != lattice.block) return {};
    lattice.bounds = hull(lattice.bounds, layout[p].box);
  }
  constexpr double most_slots_for_a_box = 32;
  lattice.grid = lattice.blocks_of(lattice.bounds);
  if (lattice.grid.volume() > most_slots_for_a_box * static_cast<double>(partitions.size()))
    return {};
  lattice.slots.assign(lattice.grid.cells(), -1);
  for (const int p : partitions) {
    const Box own = lattice.blocks_of(layout[p].box);
    int& slot = lattice.slots[offset_in(lattice.grid, own.lo)];
    if (own.cells() > 1 || slot >= 0) return {};
    slot = p;
  }
  return lattice;
}

}  // namespace

BoxIndex::BoxIndex(const Layout& layout) : levels_(layout.level_count()) {
  for (int number = 0; number < layout.level_count(); ++number) {
    const std::vector<int> partitions = layout.partitions_on(number);
    LevelIndex& level = levels_[number];
    if (partitions.empty()) continue;
    level.lattice = lattice_of(layout, partitions);
    if (is_lattice(number)) continue;
    level.entries.reserve(partitions.size());
    for (const int p : partitions) level.entries.push_back({layout[p].box, p});
    level.make_tree(0, static_cast<int>(partitions.size()));
  }
}

void BoxIndex::LevelIndex::make_tree(int first, int last) {
  Box all = entries[first].box;
  Box centres{doubled_centre(all), doubled_centre(all)};
  for (int n = first; n < last; ++n) {
    const Point centre = doubled_centre(entries[n].box);
    all = hull(all, entries[n].box);
    centres = hull(centres, {centre, centre});
  }
  const std::size_t node = nodes.size();
  nodes.push_back({all, first, last, 0});
  if (last - first > leaf_size) {
    const int axis = detail::longest_axis(centres);
    const int middle = first + (last - first) / 2;
    // Ties are broken, so that every rank gets the same tree from any standard library.
    const auto key = [axis](const Entry& entry) {
      return std::pair(entry.box.lo[axis] + entry.box.hi[axis], entry.partition);
    };
    std::nth_element(entries.begin() + first, entries.begin() + middle, entries.begin() + last,
                     [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
    make_tree(first, middle);
    make_tree(middle, last);
  } else {
    std::sort(entries.begin() + first, entries.begin() + last,
              [](const Entry& a, const Entry& b) { return a.partition < b.partition; });
  }
  nodes[node].skip = static_cast<int>(nodes.size());
}

bool BoxIndex::find(int number, const Box& region, std::size_t most,
                    std::vector<int>& found) const {
  const LevelIndex& level = levels_[number];
  found.clear();
  if (is_lattice(number)) {
    const Lattice& lattice = level.lattice;
    const Box inside = intersection(region, lattice.bounds);
    if (inside.empty()) return true;
    const Box blocks = lattice.blocks_of(inside);
    for (auto k = blocks.lo[2]; k <= blocks.hi[2]; ++k) {
      for (auto j = blocks.lo[1]; j <= blocks.hi[1] && found.size() <= most; ++j) {
        const int* const row = &lattice.slots[offset_in(lattice.grid, {0, j, k})];
        for (auto i = blocks.lo[0]; i <= blocks.hi[0]; ++i)
          if (row[i] >= 0) found.push_back(row[i]);
      }
    }
  }
  for (std::size_t at = 0; at < level.nodes.size() && found.size() <= most;) {
    const Node& node = level.nodes[at];
    if (!intersects(node.bounds, region)) {
      at = node.skip;
      continue;
    }
    if (node.last - node.first <= leaf_size) {
      for (int n = node.first; n < node.last; ++n)
        if (intersects(level.entries[n].box, region)) found.push_back(level.entries[n].partition);
    }
    ++at;
  }
  return found.size() <= most;
}

std::vector<int> BoxIndex::meeting(int level, const Box& region) const {
  std::vector<int> found;
  find(level, region, std::numeric_limits<std::size_t>::max(), found);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace partita
