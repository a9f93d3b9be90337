#include "miniapp/report/picture.hpp"

namespace partita {
namespace {

constexpr std::size_t most_drawn = 20'000;

struct Colouring {
  const Layout& layout;
  std::string meaning;
  std::vector<int> parts;  // of each box
};

Colouring colouring_of(const Report& report) {
  const Layout& layout = report.run.layout;
  if (const Share* share = layout.share()) return {layout.whole(), "rank", share->owners};
  for (const Comparison& comparison : report.outcome.comparisons) {
    const Result* dealt = fastest(
        comparison.results, [](const Result& result) { return bool(result.description.balance); });
    if (dealt != nullptr)
      return {layout, "instance of " + dealt->id, dealt->description.balance->assignment};
  }
  Colouring by_level{layout, "level", {}};
  for (const Partition& partition : layout.partitions()) by_level.parts.push_back(partition.level);
  return by_level;
}

// Goes through the middle cell of the median box on the finest level, so that it shows every level.
double height_of_plane(const Layout& layout) {
  const auto widths = layout.cell_widths();
  std::vector<double> middles;
  for (int level = layout.level_count() - 1; middles.empty(); --level) {
    for (const int p : layout.partitions_on(level)) {
      const std::int64_t k = layout[p].box.lo[2] + layout[p].box.extent(2) / 2;
      middles.push_back((static_cast<double>(k) + 0.5) * widths[level][2]);
    }
  }
  std::sort(middles.begin(), middles.end());
  return middles[middles.size() / 2];
}

}  // namespace

Json picture_json(const Report& report) {
  const Colouring colouring = colouring_of(report);
  const Layout& layout = colouring.layout;
  const auto widths = layout.cell_widths();
  const double height = height_of_plane(layout);
  Json boxes = Json::array();
  for (int p = 0; p < layout.size() && boxes.size() < most_drawn; ++p) {
    const Partition& partition = layout[p];
    const auto lo = [&](int axis) {
      return static_cast<double>(partition.box.lo[axis]) * widths[partition.level][axis];
    };
    const auto end = [&](int axis) {
      return static_cast<double>(partition.box.hi[axis] + 1) * widths[partition.level][axis];
    };
    if (layout.dimensions() < 3 || (lo(2) <= height && height < end(2)))
      boxes.push_back({partition.level, colouring.parts[p], lo(0), lo(1), end(0), end(1)});
  }
  return {{"coloured_by", colouring.meaning},
          {"k", layout.dimensions() == 3 ? Json(height) : Json()},
          {"complete", boxes.size() < most_drawn},
          {"boxes", boxes}};
}

}  // namespace partita
