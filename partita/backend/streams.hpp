// A GPU's streams, which start after an instance's earlier work and end before its later work.
#pragma once

#include "partita/backend/instance.hpp"
#include "partita/backend/kokkos.hpp"

namespace partita::detail {

class Streams {
 public:
  explicit Streams(int count);

  int size() const { return static_cast<int>(instances_.size()); }
  const Space& operator[](int stream) const { return instances_[stream].space; }

  // Neither makes the host wait.
  void fork_from(const Space& space);
  void join_into(const Space& space);

 private:
  std::vector<Instance> instances_;
  Event event_;
};

}  // namespace partita::detail
