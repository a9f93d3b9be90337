// A Kokkos::Experimental::Graph whose shape is known only at run time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace partita::detail {

struct GraphNode;
struct Instance;

class KernelGraph {
 public:
  // Replaces `node` by a kernel node that follows it.
  using Append = std::function<void(int kernel, GraphNode& node)>;

  // Each kernel follows its predecessors, which must come earlier.
  KernelGraph(const Instance& instance, const std::vector<std::vector<int>>& predecessors,
              const Append& append);
  ~KernelGraph();  // waits for its last submit

  void submit() const;
  int join_nodes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace partita::detail
