#include "partita/launch/recording.hpp"

namespace partita::detail {

// CUDA is slow with thousands of parallel branches, so a kernel's launches form a few chains.
void Recording::begin_kernel(Pattern pattern) {
  const auto end = static_cast<int>(nodes_.size());
  if (end > first_of_kernel_) earlier_ends_.clear();
  for (int node = std::max(first_of_kernel_, end - chains_); node < end; ++node)
    earlier_ends_.push_back(node);
  first_of_kernel_ = end;
  chains_ = pattern == Pattern::graph || pattern == Pattern::instances ? 32 : 1;
}

void Recording::add(std::function<void(GraphNode&)> append) {
  discard_graphs();
  const int before = static_cast<int>(nodes_.size()) - chains_;
  nodes_.push_back(
      {before >= first_of_kernel_ ? std::vector{before} : earlier_ends_, std::move(append)});
}

// Submits follow each other, which covers the edges from one graph to the next.
void Recording::instantiate() {
  if (!graphs_.empty()) return;
  const auto count = static_cast<int>(nodes_.size());
  const int most = KernelGraph::most_nodes(count);
  for (int first = 0; first < count; first += most) {
    std::vector<std::vector<int>> predecessors(std::min(most, count - first));
    for (std::size_t node = 0; node < predecessors.size(); ++node)
      for (const int earlier : nodes_[first + node].predecessors)
        if (earlier >= first) predecessors[node].push_back(earlier - first);
    graphs_.push_back(std::make_unique<KernelGraph>(
        instance_, predecessors,
        [&](int kernel, GraphNode& node) { nodes_[first + kernel].append(node); }));
  }
}

void Recording::submit() {
  instantiate();
  for (const auto& graph : graphs_) graph->submit();
}

void Recording::discard_graphs() {
  if (!graphs_.empty()) fence(instance_);
  graphs_.clear();
}

}  // namespace partita::detail
