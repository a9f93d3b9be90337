#include "partitions/space_filling_curve.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace partita {

std::vector<int> morton_order(const Layout& layout, int row_bias) {
  const auto widths = layout.cell_widths();
  const auto position = [&](const Partition& partition, int axis, std::int64_t index) {
    return static_cast<double>(index) * widths[partition.level][axis];
  };

  const int dimensions = layout.dimensions();
  std::array<double, 3> corner;
  corner.fill(std::numeric_limits<double>::max());
  for (const Partition& partition : layout.partitions())
    for (int axis = 0; axis < dimensions; ++axis)
      corner[axis] = std::min(corner[axis], position(partition, axis, partition.box.lo[axis]));
  double side = 0;
  for (const Partition& partition : layout.partitions())
    for (int axis = 0; axis < dimensions; ++axis)
      side = std::max(side, position(partition, axis, partition.box.hi[axis] + 1) - corner[axis]);

  const int bits = 60 / dimensions;
  const double scale = side > 0 ? static_cast<double>(std::uint64_t{1} << bits) / side : 0;
  std::vector<std::pair<std::uint64_t, int>> keyed;
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    std::uint64_t key = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double centre = position(layout[p], axis, box.lo[axis] + box.hi[axis] + 1) / 2;
      const auto coordinate =
          static_cast<std::uint64_t>((centre - corner[axis]) * scale / (axis == 0 ? row_bias : 1));
      for (int bit = 0; bit <= bits; ++bit)
        key |= (coordinate >> bit & 1) << (bit * dimensions + axis);
    }
    keyed.emplace_back(key, p);
  }
  std::sort(keyed.begin(), keyed.end());

  std::vector<int> order;
  order.reserve(keyed.size());
  for (const auto& entry : keyed) order.push_back(entry.second);
  return order;
}

std::vector<int> balanced_owners(const Layout& layout, int ranks, std::vector<double> costs) {
  const auto refuse = [](const std::string& cause) {
    throw std::invalid_argument("partita::balanced_owners: " + cause);
  };
  if (costs.empty())
    for (const Partition& one : layout.partitions())
      costs.push_back(one.cost.value_or(one.box.volume()));
  if (ranks < 1) refuse("there must be a rank, not " + std::to_string(ranks));
  if (static_cast<int>(costs.size()) != layout.size())
    refuse("there are " + std::to_string(layout.size()) + " boxes, but " +
           std::to_string(costs.size()) + " costs");
  for (int p = 0; p < layout.size(); ++p)
    if (costs[p] < 0 || !std::isfinite(costs[p]))
      refuse(name_box(layout, p) + " has a cost of " + std::to_string(costs[p]));

  const double share = std::accumulate(costs.begin(), costs.end(), 0.0) / ranks;
  std::vector<int> owners(costs.size());
  double before = 0;
  for (const int p : morton_order(layout)) {
    const double middle = before + costs[p] / 2;
    owners[p] = share > 0 ? std::min(static_cast<int>(middle / share), ranks - 1) : 0;
    before += costs[p];
  }
  return owners;
}

}  // namespace partita
