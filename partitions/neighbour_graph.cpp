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
  NeighbourGraph graph(plan.ghosts.size());
  const auto connect = [&](int one, int other, const Box& cells) {
    if (one == other || other == on_another_rank) return;
    const double bytes = bytes_per_cell * static_cast<double>(cells.cells());
    graph[one].push_back({other, bytes});
    graph[other].push_back({one, bytes});
  };
  for (int p = 0; p < static_cast<int>(graph.size()); ++p) {
    for (const GhostRegion& region : plan.ghosts[p])
      connect(p, region.source, coarsened(region.cells, region.ratios));
    for (const FineGhostRegion& region : plan.fine_ghosts[p])
      connect(p, region.source, region.cells);
    for (const CoveredRegion& region : plan.covered[p]) connect(p, region.fine, region.cells);
  }
  for (auto& neighbours : graph) merge_repeats(neighbours);
  return graph;
}

}  // namespace partita
