#include "partitions/layout_summary.hpp"

namespace partita {
namespace {

constexpr std::size_t most_overlaps = 10'000;

bool share_a_face(const Box& a, const Box& b) {
  const Point common = intersection(a, b).extents();
  return std::count(common.begin(), common.end(), 0) == 1 &&
         *std::min_element(common.begin(), common.end()) == 0;
}

void add_sizes(const Layout& layout, const std::vector<int>& partitions, LevelSummary& summary) {
  std::vector<std::int64_t> sizes;
  double own = 0;
  double stored = 0;
  for (const int p : partitions) {
    const std::int64_t cells = layout[p].box.cells();
    sizes.push_back(cells);
    summary.histogram[(63 - __builtin_clzll(cells)) / 3] += 1;
    own += static_cast<double>(cells);
    stored += grown(layout[p].box, layout.mesh().ghosts.value_or(1), layout.dimensions()).volume();
  }
  std::sort(sizes.begin(), sizes.end());
  summary.least_cells = sizes.front();
  summary.median_cells = sizes[(sizes.size() - 1) / 2];
  summary.most_cells = sizes.back();
  summary.ghost_overhead = stored / own - 1;
}

void add_neighbours(const Layout& layout, const BoxIndex& index, const std::vector<int>& partitions,
                    LevelSummary& summary) {
  std::int64_t total = 0;
  for (const int p : partitions) {
    const Box& box = layout[p].box;
    const std::vector<int> near =
        index.meeting(layout[p].level, grown(box, 1, layout.dimensions()));
    const auto count = std::count_if(
        near.begin(), near.end(), [&](int other) { return share_a_face(box, layout[other].box); });
    total += count;
    summary.most_neighbours = std::max<std::int64_t>(summary.most_neighbours, count);
  }
  summary.mean_neighbours = static_cast<double>(total) / static_cast<double>(partitions.size());
}

}  // namespace

LayoutSummary summarise(const Layout& layout) {
  const BoxIndex index(layout);
  LayoutSummary summary{std::vector<LevelSummary>(layout.level_count()),
                        find_overlaps(layout, index, most_overlaps)};
  summary.complete = summary.overlaps.size() < most_overlaps;
  for (const Overlap& overlap : summary.overlaps)
    summary.levels[layout[overlap.later].level].overlaps += 1;
  for (int level = 0; level < layout.level_count(); ++level) {
    const std::vector<int> partitions = layout.partitions_on(level);
    if (partitions.empty()) continue;
    add_sizes(layout, partitions, summary.levels[level]);
    if (summary.complete) add_neighbours(layout, index, partitions, summary.levels[level]);
  }
  return summary;
}

}  // namespace partita
