#include "partitions/shared_halos.hpp"

#include <map>

namespace partita {
namespace {

// Every rank goes through the boxes in the same order, so both ends agree on a message's contents
// without a word about them.
class ExchangeBuilder {
 public:
  explicit ExchangeBuilder(const Share& share) : share_(share) {}

  // Partition `reader` needs these cells of `source`. If this rank owns the reader, `source` is
  // renumbered: at once if it is this rank's too, and otherwise by finish().
  void note(int reader, int& source, const Box& cells) {
    const int from = share_.owners[source];
    const int to = share_.owners[reader];
    if (from == share_.rank && to == share_.rank)
      source = own_number(source);
    else if (to == share_.rank)
      received_[from].push_back({cells, &source});
    else if (from == share_.rank && share_.others_run)
      sent_[to].push_back({cells, &source});
  }

  void finish(HaloPlan& plan) {
    const auto next_number = [&] {
      return static_cast<int>(share_.own.size() + plan.mirrors.size());
    };
    Exchange exchange;
    for (const auto& [rank, parcels] : sent_) {
      const int first = next_number();
      for (const Parcel& parcel : parcels)
        plan.mirrors.push_back({parcel.cells, own_number(*parcel.source)});
      exchange.sent.push_back({rank, first, next_number()});
    }
    for (const auto& [rank, parcels] : received_) {
      const int first = next_number();
      for (const Parcel& parcel : parcels) {
        *parcel.source = next_number();
        plan.mirrors.push_back({parcel.cells, -1});
      }
      exchange.received.push_back({rank, first, next_number()});
    }
    if (share_.others_run) plan.exchanges.push_back(std::move(exchange));
  }

 private:
  struct Parcel {
    Box cells;
    int* source;
  };

  int own_number(int partition) const {
    const std::vector<int>& own = share_.own;
    return static_cast<int>(std::lower_bound(own.begin(), own.end(), partition) - own.begin());
  }

  const Share& share_;
  std::map<int, std::vector<Parcel>> sent_;  // by rank
  std::map<int, std::vector<Parcel>> received_;
};

}  // namespace

HaloPlan share_of_plan(HaloPlan whole, const Share& share, bool coupled) {
  const Layout& layout = *share.whole;
  HaloPlan plan;
  ExchangeBuilder ghosts(share);
  for (int p = 0; p < layout.size(); ++p) {
    for (GhostRegion& region : whole.ghosts[p])
      ghosts.note(p, region.source, region.source_cells());
    for (FineGhostRegion& region : whole.fine_ghosts[p])
      ghosts.note(p, region.source, region.children);
  }
  ghosts.finish(plan);

  for (int level = 0; coupled && level + 1 < layout.level_count(); ++level) {
    ExchangeBuilder children(share);
    for (const int p : layout.partitions_on(level))
      for (CoveredRegion& region : whole.covered[p])
        children.note(p, region.fine, refined(region.cells, layout.ratios(level + 1)));
    children.finish(plan);
  }

  for (const int p : share.own) {
    plan.ghosts.push_back(std::move(whole.ghosts[p]));
    plan.covered.push_back(std::move(whole.covered[p]));
    plan.fine_ghosts.push_back(std::move(whole.fine_ghosts[p]));
  }
  return plan;
}

}  // namespace partita
