#include "partitions/neighbour_graph.hpp"

namespace partita {
namespace {

void merge_repeats(std::vector<Neighbour>& neighbours) {
  std::sort(neighbours.begin(), neighbours.end(),
            [](const Neighbour& a, const Neighbour& b) { return a.partition < b.partition; });
  std::vector<Neighbour> merged;
  for (const Neighbour& neighbour : neighbours) {
    if (merged.empty() || merged.back().partition != neighbour.partition)
      merged.push_back({neighbour.partition, 0});
    merged.back().bytes += neighbour.bytes;
  }
  neighbours = std::move(merged);
}

}  // namespace

NeighbourGraph neighbour_graph(const HaloPlan& plan, double bytes_per_cell) {
  NeighbourGraph graph(plan.size());
  for (int p = 0; p < static_cast<int>(graph.size()); ++p) {
    for (const HaloRegion& region : plan[p]) {
      if (region.source == p || region.source == on_another_rank) continue;
      const double bytes = bytes_per_cell * coarsened(region.cells, region.ratios).volume();
      graph[p].push_back({region.source, bytes});
      graph[region.source].push_back({p, bytes});
    }
  }
  for (auto& neighbours : graph) merge_repeats(neighbours);
  return graph;
}

}  // namespace partita
