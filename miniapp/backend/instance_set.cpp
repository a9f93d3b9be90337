#include "miniapp/backend/instance_set.hpp"

#include <numeric>

#include "miniapp/backend/feeders.hpp"
#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/thread_group.hpp"
#include "partita/backend/gpu_api.hpp"

namespace partita {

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

InstanceSet::InstanceSet(int wanted) {
  const int threads = on_gpu ? wanted : Space().concurrency();
#if defined(PARTITA_GPU) || defined(PARTITA_THREAD_GROUPS)
  const int count = std::min(wanted, threads);
#else
  const int count = 1;
#endif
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
  return instances_[instance] ? *instances_[instance] : main_instance();
}

void InstanceSet::start_feeders() {
  if (size() > 1) feeders_ = std::make_unique<Running>(*this);
}

void InstanceSet::stop_feeders() { feeders_.reset(); }

void InstanceSet::on_each_feeder(const std::function<void(int)>& feed) {
  if (size() > 1)
    feeders_->run(feed);
  else
    feed(0);
}

}  // namespace partita
