#include "partita/backend/feeders.hpp"

#include <utility>

namespace partita::detail {

Feeders::Feeders(int count, Job leave) : leave_(std::move(leave)) {
  for (int feeder = 0; feeder < count; ++feeder)
    threads_.emplace_back([this, feeder] { serve(feeder); });
}

Feeders::~Feeders() {
  job_ = nullptr;
  ++jobs_;
  for (std::thread& thread : threads_) thread.join();
}

void Feeders::run(const Job& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  busy_ = threads_.size();
  ++jobs_;
  all_idle_.wait(lock, [this] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Feeders::serve(int feeder) {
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
    if (failure) failure_ = std::move(failure);
    if (--busy_ == 0) all_idle_.notify_one();
  }
  leave_(feeder);
}

}  // namespace partita::detail
