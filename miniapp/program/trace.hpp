// Records when each launch of an untimed step starts and ends, by the device's clock.
#pragma once

#include <atomic>
#include <vector>

#include "miniapp/backend/machine.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

struct TraceSpan {
  int row = 0;    // the instance, or the worker thread
  Task task;      // the first, if there are several
  int tasks = 1;  // that the launch covers; 0 for the submit of a graph
  double start = 0;
  double end = 0;
};

class Trace {
 public:
  // Events are made now, so that recording costs little. The clock starts here too.
  explicit Trace(std::size_t capacity) : spans_(capacity) {
    for (std::size_t n = 0; n < 2 * capacity; ++n) events_.emplace_back(Event::Purpose::timing);
    origin_.record(main_instance());
    fence_all();
  }

  // May be called from several threads at once.
  template <class Launch>
  void record(const Instance& instance, const TraceSpan& span, const Launch& launch) {
    const std::size_t index = used_++;
    spans_.at(index) = span;
    events_[2 * index].record(instance);
    launch();
    events_[2 * index + 1].record(instance);
  }

  // Call after a fence.
  std::vector<TraceSpan> spans() {
    spans_.resize(used_);
    for (std::size_t n = 0; n < spans_.size(); ++n) {
      spans_[n].start = events_[2 * n].seconds_since(origin_);
      spans_[n].end = events_[2 * n + 1].seconds_since(origin_);
    }
    return spans_;
  }

 private:
  std::vector<TraceSpan> spans_;
  std::vector<Event> events_;
  Event origin_{Event::Purpose::timing};
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace partita
