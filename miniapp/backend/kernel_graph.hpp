// A Kokkos::Experimental::Graph whose shape is known only at run time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace partita {

struct GraphNode;

class KernelGraph {
 public:
  // Replaces `node` by a kernel node that follows it.
  using Append = std::function<void(int kernel, GraphNode& node)>;

  // Each kernel follows its predecessors, which must come earlier. Runs on the main instance.
  KernelGraph(const std::vector<std::vector<int>>& predecessors, const Append& append);
  ~KernelGraph();

  void submit() const;
  int join_nodes() const;

  // Whether the backend has graphs of its own. If not, Kokkos launches one node after another.
  static bool is_native();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace partita
