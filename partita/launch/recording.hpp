// Launches that are kept, to be submitted as graphs of the backend's own.
#pragma once

#include <functional>

#include "partita/backend/graph_node.hpp"
#include "partita/launch/policy.hpp"

namespace partita {
class GraphScheduler;
}

namespace partita::detail {

class Recording {
 public:
  explicit Recording(const Space& space) : instance_(space) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Returns an `emit` whose launches follow all earlier ones, but need not follow each other.
  auto next_kernel(const std::string& label, Pattern pattern) {
    begin_kernel(pattern);
    return [this, label](const auto& policy, const auto& functor) {
      add([label, policy, functor](GraphNode& node) { AppendNode{label, node}(policy, functor); });
    };
  }

  void submit();

 private:
  struct Node {
    std::vector<int> predecessors;
    std::function<void(GraphNode&)> append;
  };

  void begin_kernel(Pattern pattern);
  void instantiate();
  void add(std::function<void(GraphNode&)> append);

  Instance instance_;
  std::vector<Node> nodes_;
  std::vector<int> earlier_ends_;  // of the branches of the kernel before this one
  int first_of_kernel_ = 0;
  int branches_ = 1;
  std::shared_ptr<GraphScheduler> graphs_;
};

}  // namespace partita::detail
