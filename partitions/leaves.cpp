#include "partitions/leaves.hpp"

#include "partitions/exchange/sparse_parts.hpp"

namespace partita::detail {

std::vector<Leaf> leaves_of(const Layout& layout, const BoxIndex& index) {
  std::vector<Leaf> leaves;
  leaves.reserve(layout.size());
  std::vector<int> found;
  std::vector<Box> uncovered, rest, left_over;
  for (int p = 0; p < layout.size(); ++p) {
    uncovered.assign(1, layout[p].box);
    for (int level = layout[p].level + 1; level < layout.level_count(); ++level) {
      const Point ratios = layout.ratios_between(layout[p].level, level);
      const auto on_level = [&](const Box& cells) { return refined(cells, ratios); };
      rest.clear();
      for (const Box& cells : uncovered) {
        for_each_sparse_part(index, level, cells, on_level, found, [&](const Box& part) {
          left_over.assign(1, part);
          for (const int fine : found)
            subtract(left_over, whole_coarse_cells(layout[fine].box, ratios));
          rest.insert(rest.end(), left_over.begin(), left_over.end());
        });
      }
      uncovered.swap(rest);
    }
    for (const Box& cells : uncovered) leaves.push_back({cells, p});
  }
  return leaves;
}

}  // namespace partita::detail
