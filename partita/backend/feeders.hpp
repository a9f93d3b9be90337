// Host threads that each launch on an instance of their own, and how they wait for each other.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

namespace partita::detail {

// They spin between jobs so that they start at once. The caller sleeps, to leave them its core.
class Feeders {
 public:
  using Job = std::function<void(int feeder)>;

  // Each calls `leave` before it ends.
  Feeders(int count, Job leave);
  ~Feeders();

  // Returns when every feeder has done the job, and throws what one of them threw.
  void run(const Job& job);

 private:
  void serve(int feeder);

  Job leave_;
  std::vector<std::thread> threads_;
  const Job* job_ = nullptr;
  std::atomic<int> jobs_ = 0;
  std::mutex mutex_;
  std::condition_variable all_idle_;
  std::size_t busy_ = 0;
  std::exception_ptr failure_;
};

// The last step in which one feeder has launched a task.
class LaunchedStep {
 public:
  void post(std::int64_t step) { step_.store(step, std::memory_order_release); }

  void await(std::int64_t step, const std::atomic<bool>& abandoned) const {
    while (step_.load(std::memory_order_acquire) < step && !abandoned) std::this_thread::yield();
  }

 private:
  std::atomic<std::int64_t> step_ = -1;
};

}  // namespace partita::detail
