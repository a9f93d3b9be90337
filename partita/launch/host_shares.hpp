// Deals a fused launch's chunks to a host's threads. Each thread has a share of equal cost, the
// same in every step, so it finds its data in its own cache. Having finished, it helps the others.
//
// Kokkos's dynamic schedule starts with a barrier that sleeps, which can cost 200 us a launch.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace partita::detail {

// What starting a chunk costs, in cells.
constexpr double chunk_overhead = 64;

// cost_before[n] is the cost of the chunks before n, for n up to and including `chunks`.
inline std::int64_t first_chunk_of_share(const double* cost_before, std::int64_t chunks, int share,
                                         int shares) {
  const double before = cost_before[0] + (cost_before[chunks] - cost_before[0]) * share / shares;
  return share == shares
             ? chunks
             : std::lower_bound(cost_before, cost_before + chunks, before) - cost_before;
}

// It has a fixed size, so that a launch can keep it on the stack.
class HostShares {
 public:
  HostShares(int threads, const double* cost_before, std::int64_t chunks)
      : size_(std::min(threads, most_shares)) {
    std::int64_t first = 0;
    for (int n = 0; n < size_; ++n) {
      shares_[n].next.store(first, std::memory_order_relaxed);
      shares_[n].end = first = first_chunk_of_share(cost_before, chunks, n + 1, size_);
    }
    // Taking tiny chunks one at a time would cost as much as running them.
    const double mean_cost = (cost_before[chunks] - cost_before[0] + 1) / (chunks + 1.0);
    batch_ = static_cast<int>(std::clamp(2048 / mean_cost, 1.0, 16.0));
  }

  template <class RunChunk>
  void work(int thread, const RunChunk& run_chunk) {
    for (int n = 0; n < size_; ++n) {
      Share& share = shares_[(thread + n) % size_];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        std::int64_t chunk = share.next.fetch_add(batch_, std::memory_order_relaxed);
        for (const auto end = std::min(chunk + batch_, share.end); chunk < end; ++chunk)
          run_chunk(chunk);
      }
    }
  }

 private:
  static constexpr int most_shares = 256;  // beyond that, threads pair up

  struct alignas(64) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  std::array<Share, most_shares> shares_;
  int size_;
  int batch_;
};

}  // namespace partita::detail
