#include "miniapp/backend/instance_set.hpp"

#include <atomic>
#include <condition_variable>
#include <numeric>
#include <thread>
#include <utility>

#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/thread_group.hpp"
#include "partita/backend/gpu_api.hpp"

namespace partita {

// Feeders spin between jobs so that they start at once; the caller sleeps, to leave them its core.
class InstanceSet::Feeders {
 public:
  explicit Feeders(InstanceSet& set) : set_(set) {
    for (int feeder = 0; feeder < set.size(); ++feeder)
      threads_.emplace_back([this, feeder] { serve(feeder); });
    run([this](int feeder) { enter(feeder); });
  }

  ~Feeders() {
    job_ = nullptr;
    ++jobs_;
    for (std::thread& thread : threads_) thread.join();
  }

  void run(const std::function<void(int)>& job) {
    std::unique_lock lock(mutex_);
    job_ = &job;
    busy_ = set_.size();
    ++jobs_;
    all_idle_.wait(lock, [this] { return busy_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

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

  void serve(int feeder) {
    for (int served = 0;; ++served) {
      while (jobs_ == served) std::this_thread::yield();
      if (job_ == nullptr) break;
      std::exception_ptr failure;
      try {
        (*job_)(feeder);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      if (failure) failure_ = failure;
      if (--busy_ == 0) all_idle_.notify_one();
    }
    if (!on_gpu) set_.instances_[feeder].reset();
  }

  InstanceSet& set_;
#ifdef PARTITA_THREAD_GROUPS
  PausedPool main_pool_;
#endif
  std::vector<std::thread> threads_;
  const std::function<void(int)>* job_ = nullptr;
  std::atomic<int> jobs_ = 0;
  std::mutex mutex_;
  std::condition_variable all_idle_;
  int busy_ = 0;
  std::exception_ptr failure_;
};

InstanceSet::InstanceSet(int wanted) {
  const int threads = on_gpu ? wanted : Space().concurrency();
  const int count = std::min(wanted, threads);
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
  if (size() > 1) feeders_ = std::make_unique<Feeders>(*this);
}

void InstanceSet::stop_feeders() { feeders_.reset(); }

void InstanceSet::on_each_feeder(const std::function<void(int)>& feed) {
  if (size() > 1)
    feeders_->run(feed);
  else
    feed(0);
}

}  // namespace partita
