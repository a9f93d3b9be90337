#include "partitions/rank_model.hpp"

#include <set>

namespace partita {

RankForecast forecast(const Layout& layout, const NeighbourGraph& neighbours,
                      const std::vector<double>& costs, const Assignment& owners, int ranks,
                      const ModelSpeeds& speeds) {
  struct Load {
    double cells = 0;
    double bytes = 0;
    std::set<int> senders;
  };
  std::vector<Load> loads(ranks);
  for (int p = 0; p < layout.size(); ++p) {
    Load& load = loads[owners[p]];
    load.cells += costs[p];
    for (const Neighbour& neighbour : neighbours[p]) {
      if (owners[neighbour.partition] == owners[p]) continue;
      load.bytes += neighbour.bytes / 2;
      load.senders.insert(owners[neighbour.partition]);
    }
  }

  RankForecast all{ranks};
  all.level_imbalances = level_imbalances(layout, costs, owners, ranks);
  for (const Load& load : loads) {
    const auto messages = static_cast<std::int64_t>(load.senders.size());
    all.imbalance =
        std::max(all.imbalance, load.cells * ranks / static_cast<double>(layout.cells()) - 1);
    all.messages += messages;
    all.most_messages = std::max(all.most_messages, messages);
    all.halo_bytes += load.bytes;
    all.most_halo_bytes = std::max(all.most_halo_bytes, load.bytes);
    all.seconds = std::max(all.seconds, load.cells / speeds.cell_rate +
                                            static_cast<double>(messages) * speeds.latency +
                                            load.bytes / speeds.bandwidth);
  }
  return all;
}

}  // namespace partita
