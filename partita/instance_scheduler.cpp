#include <array>
#include <stdexcept>

#include "partita/backend/feeders.hpp"
#include "partita/backend/instance_set.hpp"
#include "partita/backend/kokkos.hpp"
#include "partita/schedulers.hpp"

namespace partita {
namespace detail {

// Lets other instances wait for one task's run in a given step.
class alignas(64) Signal {
 public:
  void post(const Instance& instance, std::int64_t step) {
    events_[step % 2].record(instance);
    launched_.post(step);
  }

  // A GPU can wait only for an event that is already recorded. On a host, the spin is the wait.
  void await(const Instance& instance, std::int64_t step,
             const std::atomic<bool>& abandoned) const {
    launched_.await(step, abandoned);
    events_[step % 2].hold(instance);
  }

 private:
  std::array<Event, 2> events_;
  LaunchedStep launched_;
};

}  // namespace detail

class InstanceScheduler::State {
 public:
  State(const Instance& exec, const TaskGraph& graph, const Assignment& assignment, int wanted,
        Join join, Feed feed)
      : instances(exec, wanted),
        schedule(make_schedule(graph, assignment, instances.size(), join)),
        has_thread_each(feed == Feed::threads || !detail::on_gpu),
        signals_(graph.size()),
        queues_(instances.size()) {
    for (int task = 0; task < graph.size(); ++task) {
      queues_[schedule.queue_of[task]].push_back(task);
      if (schedule.awaited[task]) signals_[task] = std::make_unique<detail::Signal>();
    }
  }

  void run(int first, int end, const Launch& launch) {
    const Steps steps{first, end, steps_begun_, launch};
    steps_begun_ += std::max(end - first, 0);
    abandoned_ = false;
    instances.start_after_main();
    if (has_thread_each) {
      instances.on_each_feeder([&](int queue) { feed(queue, steps); });
    } else {
      for (int step = first; step < end; ++step)
        for (std::size_t task = 0; task < signals_.size(); ++task) submit(task, step, steps);
    }
  }

  detail::InstanceSet instances;
  const Schedule schedule;
  const bool has_thread_each;

 private:
  struct Steps {
    int first;
    int end;
    std::int64_t before;  // in earlier runs
    const Launch& launch;
  };

  void feed(int queue, const Steps& steps) {
    try {
      for (int step = steps.first; step < steps.end; ++step)
        for (const int task : queues_[queue]) submit(task, step, steps);
    } catch (...) {
      abandoned_ = true;  // or the other feeders would wait for ever
      throw;
    }
  }

  void submit(int task, int step, const Steps& steps) {
    const Instance& instance = instances[schedule.queue_of[task]];
    const std::int64_t now = steps.before + step - steps.first;
    for (const Edge& wait : schedule.waits[task])
      if (step - wait.lag >= steps.first)
        signals_[wait.from]->await(instance, now - wait.lag, abandoned_);
    if (abandoned_) return;
    steps.launch(instance, task, step);
    if (signals_[task]) signals_[task]->post(instance, now);
  }

  std::vector<std::unique_ptr<detail::Signal>> signals_;
  std::vector<std::vector<int>> queues_;
  std::int64_t steps_begun_ = 0;
  std::atomic<bool> abandoned_ = false;
};

int InstanceScheduler::available(int wanted) { return detail::InstanceSet::available(wanted); }

InstanceScheduler::InstanceScheduler(const Instance& exec, const TaskGraph& graph,
                                     const Assignment& assignment, int instances, Join join,
                                     Feed feed) {
  if (instances < 1)
    throw std::invalid_argument("partita::InstanceScheduler needs at least 1 instance, not " +
                                std::to_string(instances));
  state_ = std::make_unique<State>(exec, graph, assignment, instances, join, feed);
}

InstanceScheduler::~InstanceScheduler() = default;

void InstanceScheduler::run(int first, int end, const Launch& launch) {
  const bool starts_threads = state_->has_thread_each && state_->instances.needs_feeders();
  const auto finish = [&] {
    if (starts_threads) stop_threads();
    state_->instances.join_main();
  };
  if (starts_threads) start_threads();
  try {
    state_->run(first, end, launch);
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void InstanceScheduler::start_threads() {
  if (state_->has_thread_each) state_->instances.start_feeders();
}

void InstanceScheduler::stop_threads() { state_->instances.stop_feeders(); }

const Schedule& InstanceScheduler::schedule() const { return state_->schedule; }

int InstanceScheduler::threads_of(int instance) const {
  return state_->instances.threads_of(instance);
}

}  // namespace partita
