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
  ~KernelGraph();

  void submit() const;
  int join_nodes() const;

  // Whether the backend has graphs of its own. If not, Kokkos launches one node after another.
  static bool is_native();

  // How many of a step's kernels to put in one graph. CUDA's time to instantiate a graph grows with
  // the square of its nodes, so a huge step is better as several.
  static int most_nodes(int kernels) { return kernels <= 32768 ? kernels : 2048; }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace partita::detail
