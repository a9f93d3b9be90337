// Instances that really run at the same time: streams on a GPU, groups of threads on OpenMP.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "miniapp/backend/instance.hpp"

namespace partita {

class InstanceSet {
 public:
  // A host makes no more instances than it has threads.
  explicit InstanceSet(int wanted);
  ~InstanceSet();

  int size() const { return static_cast<int>(threads_.size()); }
  int threads_of(int instance) const { return threads_[instance]; }  // on a host

  // On a host, valid only on that instance's feeder.
  const Instance& operator[](int instance) const;

  // Gives each instance a host thread, its feeder, to launch from. On OpenMP the groups take the
  // place of the main thread pool until stop_feeders(); launch nothing else in between.
  void start_feeders();
  void stop_feeders();

  // Calls feed(instance) on every feeder at once, and returns when all calls have.
  void on_each_feeder(const std::function<void(int)>& feed);

 private:
  class Running;

  std::vector<int> threads_;
  std::vector<std::unique_ptr<Instance>> instances_;
  std::unique_ptr<Running> feeders_;
};

}  // namespace partita
