#include "partita/launch/recording.hpp"

#include "partita/schedulers.hpp"

namespace partita::detail {

// CUDA is slow with thousands of parallel branches, so a kernel's launches form only a few.
void Recording::begin_kernel(Pattern pattern) {
  const auto end = static_cast<int>(nodes_.size());
  if (end > first_of_kernel_) earlier_ends_.clear();
  for (int node = std::max(first_of_kernel_, end - branches_); node < end; ++node)
    earlier_ends_.push_back(node);
  first_of_kernel_ = end;
  branches_ = pattern == Pattern::graph || pattern == Pattern::instances ? 32 : 1;
}

void Recording::add(std::function<void(GraphNode&)> append) {
  graphs_.reset();
  const int before = static_cast<int>(nodes_.size()) - branches_;
  nodes_.push_back(
      {before >= first_of_kernel_ ? std::vector{before} : earlier_ends_, std::move(append)});
}

void Recording::instantiate() {
  TaskGraph graph;
  graph.tasks.resize(nodes_.size());
  for (const Node& node : nodes_) {
    std::vector<Edge>& edges = graph.edges_into.emplace_back();
    for (const int earlier : node.predecessors) edges.push_back({earlier, 0});
  }
  graphs_ = std::make_shared<GraphScheduler>(
      instance_, graph, Assignment(),
      [&](GraphNode& node, int task, int /*parity*/) { nodes_[task].append(node); });
}

void Recording::submit() {
  if (!graphs_) instantiate();
  graphs_->submit(0);
}

}  // namespace partita::detail
