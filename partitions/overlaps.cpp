#include "partitions/overlaps.hpp"

namespace partita {

std::vector<Overlap> find_overlaps(const Layout& layout, const BoxIndex& index, std::size_t most) {
  std::vector<Overlap> overlaps;
  for (int later = 0; later < layout.size(); ++later) {
    if (index.is_lattice(layout[later].level)) continue;
    for (const int earlier : index.meeting(layout[later].level, layout[later].box)) {
      if (earlier >= later) break;
      overlaps.push_back({earlier, later});
      if (overlaps.size() == most) return overlaps;
    }
  }
  return overlaps;
}

std::string describe(const Layout& layout, const Overlap& overlap) {
  const Partition& later = layout[overlap.later];
  return "box " + to_string(later.box, layout.dimensions()) + " overlaps " +
         name_box(layout, overlap.earlier) + " on level " + std::to_string(later.level);
}

void require_disjoint(const Layout& layout) {
  const std::vector<Overlap> first = find_overlaps(layout, BoxIndex(layout), 1);
  if (!first.empty()) throw InputError(layout.origin(first[0].later), describe(layout, first[0]));
}

}  // namespace partita
