#include "miniapp/strategies/stealing_pool.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>
#include <thread>

#include "miniapp/backend/host_loops.hpp"

namespace partita {
namespace {

// Returns whether this was the last count, and if so winds the counter up for the next run.
bool count_down(std::atomic<int>& counter, int full) {
  if (full == 1) return true;
  if (counter.fetch_sub(1, std::memory_order_acq_rel) != 1) return false;
  counter.store(full, std::memory_order_relaxed);
  return true;
}

}  // namespace

// Queues are held for a few instructions, which is too short to be worth sleeping.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire))
      while (held_.load(std::memory_order_relaxed)) continue;
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

class alignas(64) StealingPool::Queue {
 public:
  explicit Queue(std::size_t most_slices) { slices_.reserve(most_slices); }

  std::vector<Slice> starters;  // what every run begins with

  // Reversed, so that the owner takes them in order.
  void restart() {
    slices_.assign(starters.rbegin(), starters.rend());
    stolen_ = 0;
    has_work_ = !slices_.empty();
  }

  void push(int task, int slices) {
    const std::lock_guard lock(lock_);
    for (int index = slices - 1; index >= 0; --index) slices_.push_back({task, index});
    has_work_.store(true, std::memory_order_relaxed);
  }

  std::optional<Slice> take(bool as_owner) {
    if (!has_work_.load(std::memory_order_relaxed)) return std::nullopt;
    const std::lock_guard lock(lock_);
    if (stolen_ == slices_.size()) return std::nullopt;
    const Slice slice = as_owner ? slices_.back() : slices_[stolen_++];
    if (as_owner) slices_.pop_back();
    has_work_.store(stolen_ < slices_.size(), std::memory_order_relaxed);
    return slice;
  }

 private:
  SpinLock lock_;
  std::atomic<bool> has_work_ = false;
  std::vector<Slice> slices_;
  std::size_t stolen_ = 0;
};

StealingPool::StealingPool(std::vector<std::vector<int>> successors, std::vector<int> slices,
                           const std::vector<double>& costs)
    : successors_(std::move(successors)),
      slices_(std::move(slices)),
      predecessors_(slices_.size()),
      waiting_for_(slices_.size()),
      slices_left_(slices_.size()) {
  const auto tasks = static_cast<int>(slices_.size());
  const int workers = host_threads();
  for (int worker = 0; worker < workers; ++worker)
    queues_.push_back(
        std::make_unique<Queue>(std::accumulate(slices_.begin(), slices_.end(), std::size_t{0})));
  for (const auto& waiting : successors_)
    for (const int task : waiting) ++predecessors_[task];

  // A task brings its worker its own cost and its share of what it makes ready.
  std::vector<double> brings = costs;
  double total = 0;
  for (int task = tasks - 1; task >= 0; --task) {
    waiting_for_[task] = predecessors_[task];
    slices_left_[task] = slices_[task];
    for (const int next : successors_[task]) brings[task] += brings[next] / predecessors_[next];
    total += costs[task];
  }
  // Tasks that the same one waits for go together, so that it follows while its box is in cache.
  std::vector<int> order(tasks);
  std::iota(order.begin(), order.end(), 0);
  const auto awaited_by = [&](int task) {
    return successors_[task].empty() ? task : successors_[task][0];
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return awaited_by(a) < awaited_by(b); });
  double dealt = 0;
  for (const int task : order) {
    for (int index = 0; index < slices_[task] && predecessors_[task] == 0; ++index) {
      queues_[std::min(static_cast<int>(dealt / total * workers), workers - 1)]->starters.push_back(
          {task, index});
      dealt += brings[task] / slices_[task];
    }
  }
}

StealingPool::~StealingPool() = default;

void StealingPool::run(const RunSlice& run_slice) {
  static const std::string label = "partita::task pool";
  for (const auto& queue : queues_) queue->restart();
  tasks_left_ = static_cast<int>(slices_.size());
  host_for(label, static_cast<int>(queues_.size()), Dealing::in_blocks,
           [&](int worker) { work(worker, run_slice); });
}

void StealingPool::work(int worker, const RunSlice& run_slice) {
  const std::size_t workers = queues_.size();
  Queue& own = *queues_[worker];
  int finished = 0;  // told to the others only when idle, to keep their cache line quiet
  while (true) {
    std::optional<Slice> slice = own.take(true);
    for (std::size_t n = 1; !slice && n < workers; ++n)
      slice = queues_[(worker + n) % workers]->take(false);
    if (slice) {
      run_slice(worker, slice->task, slice->index);
      finished += finish(*slice, own) ? 1 : 0;
      continue;
    }
    if (finished > 0) tasks_left_ -= finished;
    finished = 0;
    if (tasks_left_ == 0) return;
    std::this_thread::yield();
  }
}

bool StealingPool::finish(const Slice& slice, Queue& own) {
  if (!count_down(slices_left_[slice.task], slices_[slice.task])) return false;
  for (const int next : successors_[slice.task])
    if (count_down(waiting_for_[next], predecessors_[next])) own.push(next, slices_[next]);
  return true;
}

}  // namespace partita
