// Instances that really run at the same time: streams on a GPU, groups of threads on OpenMP.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "partita/backend/instance.hpp"

namespace partita::detail {

class InstanceSet {
 public:
  // A host has no more instances than it has threads.
  static int available(int wanted);

  InstanceSet(const Instance& main, int wanted);
  ~InstanceSet();

  int size() const { return static_cast<int>(threads_.size()); }
  int threads_of(int instance) const { return threads_[instance]; }  // on a host

  // On a host, valid only on that instance's feeder.
  const Instance& operator[](int instance) const;

  // On a GPU, these order the instances' work after and before the main one's. The host goes on.
  void start_after_main();
  void join_main();

  // Gives each instance a host thread, its feeder, to launch from. On OpenMP the groups take the
  // place of the main thread pool until stop_feeders(); launch nothing else in between.
  void start_feeders();
  void stop_feeders();
  bool needs_feeders() const { return size() > 1 && !feeders_; }

  // Calls feed(instance) on every feeder at once, and returns when all calls have.
  void on_each_feeder(const std::function<void(int)>& feed);

 private:
  class Running;

  std::unique_ptr<Instance> main_;
  Event event_;
  std::vector<int> threads_;
  std::vector<std::unique_ptr<Instance>> instances_;
  std::unique_ptr<Running> feeders_;
};

}  // namespace partita::detail
