// The launches of `separate`, on the library's InstanceScheduler. A partitioner deals the
// partitions.
#include <fmt/format.h>

#include <numeric>

#include "miniapp/backend/machine.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

class Instances : public Strategy {
 public:
  Instances(const Job& job, InstancesOptions options, Join join, InstancesOptions::Feed feed)
      : job_(job),
        options_(std::move(options)),
        join_(join),
        feed_(feed),
        count_(InstanceScheduler::available(wanted())),
        assignment_(assign(options_.partitioner, problem())),
        scheduler_(main_instance(), job.graph, assignment_, count_, join, feed) {
    if (build().gpu) return;
    if (feed == InstancesOptions::Feed::one)
      throw Unsupported("a host launch blocks, so one thread cannot feed several instances");
    require_room_for_teams();
  }

  void begin(int /*steps*/) override { scheduler_.start_threads(); }
  void end() override { scheduler_.stop_threads(); }

  void run(int first, int last) override {
    const std::vector<int>& queue_of = scheduler_.schedule().queue_of;
    scheduler_.run(first, last, [&](const Instance& instance, int task, int step) {
      job_.launchers.launch(instance, queue_of[task], job_.graph.tasks[task], step);
    });
  }

  Description describe() const override {
    Description description{job_.graph.size(),
                            {{"instances", std::int64_t{count_}},
                             {"join", std::string(join_names[static_cast<int>(join_)])},
                             {"feed", std::string(feed_names[static_cast<int>(feed_)])},
                             {"partitioner", options_.partitioner},
                             {"waits", scheduler_.schedule().wait_count()}},
                            {},
                            balance(),
                            count_};
    if (!build().gpu)
      description.facts.emplace_back("threads_each", std::int64_t{scheduler_.threads_of(0)});
    if (count_ < wanted())
      description.notes.push_back(fmt::format(
          "{} instances were asked for, but this host backend can run only {}{}", wanted(), count_,
          count_ == 1 ? ", so they run one launch after another" : ""));
    return description;
  }

 private:
  int wanted() const { return options_.count > 0 ? options_.count : job_.instances; }

  // Kokkos would abort. The last group is the smallest.
  void require_room_for_teams() const {
    const UsedShape shape = job_.launchers.shape(Tables::where_needed);
    const int threads = scheduler_.threads_of(count_ - 1);
    require_shape(shape.team <= threads, &LaunchShape::team, shape,
                  fmt::format("an instance has room for {}", threads));
  }

  // A thread group has its share of the host; a stream may use the whole GPU.
  std::vector<double> task_seconds() const {
    std::vector<double> seconds = job_.costs.work_seconds;
    for (double& task : seconds)
      task = job_.costs.launch_seconds + task * (build().gpu ? 1 : count_);
    return seconds;
  }

  AssignmentProblem problem() const {
    return {job_.layout, job_.neighbours,
            partition_costs(job_.graph, task_seconds(), job_.layout.size()), count_};
  }

  // A step takes as long as its schedule, as the device's work, or as the host's launches. A GPU's
  // launches count in full even with several feeders, since Kokkos and the driver lock around each.
  Balance balance() const {
    const AssignmentQuality quality = assess(assignment_, problem());
    const std::vector<double>& work = job_.costs.work_seconds;
    const double launching = build().gpu ? job_.costs.launch_seconds * job_.graph.size() : 0;
    return {quality.imbalance, quality.cut_bytes, job_.graph.critical_path(task_seconds()),
            std::max({scheduler_.schedule().makespan(task_seconds()),
                      std::accumulate(work.begin(), work.end(), 0.0), launching}),
            assignment_};
  }

  const Job& job_;
  InstancesOptions options_;
  Join join_;
  InstancesOptions::Feed feed_;
  int count_;
  Assignment assignment_;
  InstanceScheduler scheduler_;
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
