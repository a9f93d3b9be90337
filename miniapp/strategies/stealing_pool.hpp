// Runs a graph of tasks, each made of slices, on the host's threads with no barrier inside it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace partita {

// A worker runs what its own task made ready next, while that data is still in its cache, and
// steals from the far end of another's queue when it has nothing.
class StealingPool {
 public:
  using RunSlice = std::function<void(int worker, int task, int slice)>;

  // `costs` decide which worker starts with which of the tasks that wait for nothing.
  StealingPool(std::vector<std::vector<int>> successors, std::vector<int> slices,
               const std::vector<double>& costs);
  ~StealingPool();

  // Allocates nothing, and returns when every slice has run once.
  void run(const RunSlice& run_slice);

 private:
  struct Slice {
    int task;
    int index;
  };
  class Queue;

  void work(int worker, const RunSlice& run_slice);
  bool finish(const Slice& slice, Queue& own);

  std::vector<std::vector<int>> successors_;
  std::vector<int> slices_;
  std::vector<int> predecessors_;
  std::vector<std::atomic<int>> waiting_for_;  // these two count down, and are wound up again at 0
  std::vector<std::atomic<int>> slices_left_;
  std::vector<std::unique_ptr<Queue>> queues_;
  alignas(64) std::atomic<int> tasks_left_ = 0;
};

}  // namespace partita
