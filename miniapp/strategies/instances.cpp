// The launches of `separate`, spread over several instances. A partitioner deals the partitions,
// and events order the instances where the schedule says so.
#include <fmt/format.h>

#include <numeric>

#include "miniapp/backend/feeders.hpp"
#include "miniapp/backend/instance_set.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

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

class Instances : public Strategy {
 public:
  Instances(const Job& job, InstancesOptions options, Join join, InstancesOptions::Feed feed)
      : job_(job),
        options_(std::move(options)),
        join_(join),
        feed_(feed),
        instances_(wanted()),
        signals_(job.graph.size()),
        queues_(instances_.size()) {
    if (!thread_each() && !build().gpu)
      throw Unsupported("a host launch blocks, so one thread cannot feed several instances");
    if (!build().gpu) require_room_for_teams();
    assignment_ = assign(options_.partitioner, problem());
    schedule_ = make_schedule(job.graph, assignment_, instances_.size(), join);
    for (int task = 0; task < job.graph.size(); ++task) {
      queues_[schedule_.queue_of[task]].push_back(task);
      if (schedule_.awaited[task]) signals_[task] = std::make_unique<Signal>();
    }
  }

  void begin(int /*steps*/) override {
    if (thread_each()) instances_.start_feeders();
  }

  void end() override { instances_.stop_feeders(); }

  void run(int first, int last) override {
    if (thread_each()) {
      instances_.on_each_feeder([&](int queue) { feed(queue, first, last); });
    } else {
      for (int step = first; step < last; ++step)
        for (int task = 0; task < job_.graph.size(); ++task) submit(task, step, first);
    }
    steps_done_ += last - first;
  }

  Description describe() const override {
    Description description{job_.graph.size(),
                            {{"instances", std::int64_t{instances_.size()}},
                             {"join", std::string(join_names[static_cast<int>(join_)])},
                             {"feed", std::string(feed_names[static_cast<int>(feed_)])},
                             {"partitioner", options_.partitioner},
                             {"waits", schedule_.wait_count()}},
                            {},
                            balance(),
                            instances_.size()};
    if (!build().gpu)
      description.facts.emplace_back("threads_each", std::int64_t{instances_.threads_of(0)});
    if (instances_.size() < wanted())
      description.notes.push_back(
          fmt::format("{} instances were asked for, but this host backend can run only {}{}",
                      wanted(), instances_.size(),
                      instances_.size() == 1 ? ", so they run one launch after another" : ""));
    return description;
  }

 private:
  bool thread_each() const { return feed_ == InstancesOptions::Feed::threads; }
  int wanted() const { return options_.count > 0 ? options_.count : job_.instances; }

  // Kokkos would abort. The last group is the smallest.
  void require_room_for_teams() const {
    const UsedShape shape = job_.launchers.shape(Tables::where_needed);
    const int threads = instances_.threads_of(instances_.size() - 1);
    require_shape(shape.team <= threads, &LaunchShape::team, shape,
                  fmt::format("an instance has room for {}", threads));
  }

  void feed(int queue, int first, int last) {
    try {
      for (int step = first; step < last; ++step)
        for (const int task : queues_[queue]) submit(task, step, first);
    } catch (...) {
      abandoned_ = true;  // or the other feeders would wait for ever
      throw;
    }
  }

  void submit(int task, int step, int first_step) {
    const int queue = schedule_.queue_of[task];
    const Instance& instance = instances_[queue];
    const std::int64_t now = steps_done_ + step - first_step;
    for (const Edge& wait : schedule_.waits[task])
      if (step - wait.lag >= first_step)
        signals_[wait.from]->await(instance, now - wait.lag, abandoned_);
    job_.launchers.launch(instance, queue, job_.graph.tasks[task], step);
    if (signals_[task]) signals_[task]->post(instance, now);
  }

  // A thread group has its share of the host; a stream may use the whole GPU.
  std::vector<double> task_seconds() const {
    std::vector<double> seconds = job_.costs.work_seconds;
    for (double& task : seconds)
      task = job_.costs.launch_seconds + task * (build().gpu ? 1 : instances_.size());
    return seconds;
  }

  AssignmentProblem problem() const {
    return {job_.layout, job_.neighbours,
            partition_costs(job_.graph, task_seconds(), job_.layout.size()), instances_.size()};
  }

  // A step takes as long as its schedule, as the device's work, or as the host's launches. A GPU's
  // launches count in full even with several feeders, since Kokkos and the driver lock around each.
  Balance balance() const {
    const AssignmentQuality quality = assess(assignment_, problem());
    const std::vector<double>& work = job_.costs.work_seconds;
    const double launching = build().gpu ? job_.costs.launch_seconds * job_.graph.size() : 0;
    return {quality.imbalance, quality.cut_bytes, job_.graph.critical_path(task_seconds()),
            std::max({schedule_.makespan(task_seconds()),
                      std::accumulate(work.begin(), work.end(), 0.0), launching}),
            assignment_};
  }

  const Job& job_;
  InstancesOptions options_;
  Join join_;
  InstancesOptions::Feed feed_;
  InstanceSet instances_;
  Assignment assignment_;
  Schedule schedule_;
  std::vector<std::unique_ptr<Signal>> signals_;
  std::vector<std::vector<int>> queues_;
  std::int64_t steps_done_ = 0;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

StrategyRecipe instances_recipe(const InstancesOptions& options) {
  StrategyRecipe recipe{Tables::where_needed, {}, Pattern::instances, options.costs};
  for (const Join join : options.joins)
    for (const InstancesOptions::Feed feed : options.feeds)
      recipe.candidates.push_back(factory<Instances>(options, join, feed));
  return recipe;
}

}  // namespace partita
