#include "partita/backend/instance_set.hpp"

#include <numeric>

#include "partita/backend/feeders.hpp"
#include "partita/backend/gpu_api.hpp"
#include "partita/backend/thread_group.hpp"

namespace partita::detail {

class InstanceSet::Running {
 public:
  explicit Running(InstanceSet& set)
      : set_(set), feeders_(set.size(), [&set](int feeder) {
          if (!on_gpu) set.instances_[feeder].reset();
        }) {
    run([this](int feeder) { enter(feeder); });
  }

  void run(const Feeders::Job& job) { feeders_.run(job); }

 private:
  void enter([[maybe_unused]] int feeder) {
#if defined(PARTITA_GPU)
    gpu::check(GPU_API(SetDevice)(gpu::device_of(set_[feeder].space)));
#elif defined(PARTITA_THREAD_GROUPS)
    const std::vector<int>& threads = set_.threads_;
    main_pool_.lend_cpus(std::accumulate(threads.begin(), threads.begin() + feeder, 0),
                         threads[feeder]);
    set_.instances_[feeder] = std::make_unique<Instance>(lead_thread_group(threads[feeder]));
    reserve_team_scratch(set_[feeder]);
#endif
  }

  InstanceSet& set_;
#ifdef PARTITA_THREAD_GROUPS
  PausedPool main_pool_;
#endif
  Feeders feeders_;
};

int InstanceSet::available([[maybe_unused]] int wanted) {
#if defined(PARTITA_GPU)
  return wanted;
#elif defined(PARTITA_THREAD_GROUPS)
  return std::min(wanted, Space().concurrency());
#else
  return 1;
#endif
}

InstanceSet::InstanceSet(const Instance& main, int wanted)
    : main_(std::make_unique<Instance>(main)) {
  const int count = available(wanted);
  const int threads = on_gpu ? count : Space().concurrency();
  instances_.resize(count);
  for (int instance = 0; instance < count; ++instance) {
    threads_.push_back(threads / count + (instance < threads % count ? 1 : 0));
#ifdef PARTITA_GPU
    instances_[instance] = std::make_unique<Instance>(gpu::make_instance());
    reserve_team_scratch(*instances_[instance]);
#endif
  }
}

InstanceSet::~InstanceSet() = default;

const Instance& InstanceSet::operator[](int instance) const {
  return instances_[instance] ? *instances_[instance] : *main_;
}

// A wait is for what the event had recorded when it was queued, so one event serves them all.
void InstanceSet::start_after_main() {
  event_.record(*main_);
  for (int instance = 0; instance < size(); ++instance) event_.hold((*this)[instance]);
}

void InstanceSet::join_main() {
  for (int instance = 0; instance < size(); ++instance) {
    event_.record((*this)[instance]);
    event_.hold(*main_);
  }
}

void InstanceSet::start_feeders() {
  if (needs_feeders()) feeders_ = std::make_unique<Running>(*this);
}

void InstanceSet::stop_feeders() { feeders_.reset(); }

void InstanceSet::on_each_feeder(const std::function<void(int)>& feed) {
  if (size() > 1)
    feeders_->run(feed);
  else
    feed(0);
}

}  // namespace partita::detail
