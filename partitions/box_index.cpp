#include "partitions/box_index.hpp"

namespace partita {
namespace {

constexpr int leaf_size = 6;

Point doubled_centre(const Box& box) {
  return {box.lo[0] + box.hi[0], box.lo[1] + box.hi[1], box.lo[2] + box.hi[2]};
}

}  // namespace

BoxIndex::BoxIndex(const Layout& layout) {
  entries_.reserve(layout.size());
  for (int level = 0; level < layout.level_count(); ++level) {
    const auto first = static_cast<int>(entries_.size());
    for (const int partition : layout.partitions_on(level))
      entries_.push_back({layout[partition].box, partition});
    const auto last = static_cast<int>(entries_.size());
    roots_.push_back(static_cast<int>(nodes_.size()));
    if (last > first) build(first, last);
  }
  roots_.push_back(static_cast<int>(nodes_.size()));
}

void BoxIndex::build(int first, int last) {
  Box bounds = entries_[first].box;
  Box centres{doubled_centre(bounds), doubled_centre(bounds)};
  for (int n = first; n < last; ++n) {
    const Point centre = doubled_centre(entries_[n].box);
    bounds = hull(bounds, entries_[n].box);
    centres = hull(centres, {centre, centre});
  }
  const std::size_t node = nodes_.size();
  nodes_.push_back({bounds, first, last, 0});
  if (last - first > leaf_size) {
    const Point spread = centres.extents();
    const auto axis = std::max_element(spread.begin(), spread.end()) - spread.begin();
    const int middle = first + (last - first) / 2;
    std::nth_element(entries_.begin() + first, entries_.begin() + middle, entries_.begin() + last,
                     [axis](const Entry& a, const Entry& b) {
                       return doubled_centre(a.box)[axis] < doubled_centre(b.box)[axis];
                     });
    build(first, middle);
    build(middle, last);
  }
  nodes_[node].skip = static_cast<int>(nodes_.size());
}

std::vector<int> BoxIndex::meeting(int level, const Box& region) const {
  std::vector<int> found;
  found.reserve(27);  // a box and its neighbours on a grid
  for (int at = roots_[level]; at < roots_[level + 1];) {
    const Node& node = nodes_[at];
    if (!intersects(node.bounds, region)) {
      at = node.skip;
      continue;
    }
    if (node.last - node.first <= leaf_size) {
      for (int n = node.first; n < node.last; ++n)
        if (intersects(entries_[n].box, region)) found.push_back(entries_[n].partition);
    }
    ++at;
  }
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace partita
