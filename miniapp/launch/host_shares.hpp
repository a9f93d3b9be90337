// Deals a fused launch's chunks to a host's threads. Each thread has a share of equal cost, the
// same in every step, so it finds its data in its own cache. Having finished, it helps the others.
//
// Kokkos's dynamic schedule starts with a barrier that sleeps, which can cost 200 us a launch.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

namespace partita {

class HostShares {
 public:
  explicit HostShares(int threads) : shares_(threads) {}

  int size() const { return static_cast<int>(shares_.size()); }

  // cost_before[n] is the cost of the chunks before n, for n up to and including `chunks`.
  void deal(const double* cost_before, std::int64_t chunks) {
    const double share_cost = (cost_before[chunks] - cost_before[0]) / size();
    std::int64_t first = 0;
    for (int n = 0; n < size(); ++n) {
      const double* end = std::lower_bound(cost_before + first, cost_before + chunks,
                                           cost_before[0] + (n + 1) * share_cost);
      shares_[n].next.store(first, std::memory_order_relaxed);
      shares_[n].end = first = n + 1 < size() ? end - cost_before : chunks;
    }
  }

  template <class RunChunk>
  void work(std::size_t own, const RunChunk& run_chunk) {
    for (std::size_t n = 0; n < shares_.size(); ++n) {
      Share& share = shares_[(own + n) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::int64_t chunk = share.next.fetch_add(1, std::memory_order_relaxed);
        if (chunk < share.end) run_chunk(chunk);
      }
    }
  }

 private:
  struct alignas(64) Share {
    std::atomic<std::int64_t> next = 0;
    std::int64_t end = 0;
  };

  std::vector<Share> shares_;
};

}  // namespace partita
