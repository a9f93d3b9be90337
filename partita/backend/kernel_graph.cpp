#include "partita/backend/kernel_graph.hpp"

#include <map>
#include <optional>
#include <set>

#include "partita/backend/graph_node.hpp"

namespace partita::detail {
namespace {

using NodeRef = Kokkos::Experimental::GraphNodeRef<Space>;

constexpr std::size_t widest_join = 8;

// when_all is variadic only, so this picks the instantiation that fits `count`.
template <std::size_t... Index>
NodeRef when_all_of(const NodeRef* nodes, std::size_t count,
                    std::index_sequence<Index...> /*indices*/) {
  if constexpr (sizeof...(Index) > 2) {
    if (count < sizeof...(Index))
      return when_all_of(nodes, count, std::make_index_sequence<sizeof...(Index) - 1>());
  }
  return Kokkos::Experimental::when_all(nodes[Index]...);
}

}  // namespace

struct KernelGraph::State {
  Space space;
  std::optional<Kokkos::Experimental::Graph<Space>> graph;
  std::vector<NodeRef>
      nodes;  // in the order made; Kokkos 3.4's CUDA graph does not keep them alive
  int joins = 0;

  // A node owns its predecessors, so releasing the first one last avoids recursing down a chain.
  ~State() {
    graph.reset();
    while (!nodes.empty()) nodes.pop_back();
  }

  // A balanced tree of joins: Kokkos recurses along the longest path.
  NodeRef join(std::vector<NodeRef> level) {
    while (level.size() > 1) {
      std::vector<NodeRef> above;
      for (std::size_t first = 0; first < level.size(); first += widest_join) {
        const std::size_t count = std::min(widest_join, level.size() - first);
        if (count > 1) {
          nodes.push_back(
              when_all_of(&level[first], count, std::make_index_sequence<widest_join>()));
          ++joins;
        }
        above.push_back(count > 1 ? nodes.back() : level[first]);
      }
      level = std::move(above);
    }
    return level[0];
  }

  void populate(const NodeRef& root, const std::vector<std::vector<int>>& predecessors,
                const Append& append) {
    std::vector<NodeRef> kernels;
    std::map<std::vector<int>, NodeRef> joined{{{}, root}};
    for (const std::vector<int>& earlier : predecessors) {
      const auto [entry, is_new] = joined.try_emplace(earlier);
      if (is_new) {
        std::vector<NodeRef> awaited;
        awaited.reserve(earlier.size());
        // A task that adds no node stands for the one before it, and CUDA refuses an edge twice.
        std::set<const void*> seen;
        for (const int kernel : earlier)
          if (seen.insert(Kokkos::Impl::GraphAccess::get_node_ptr(kernels[kernel]).get()).second)
            awaited.push_back(kernels[kernel]);
        entry->second = join(std::move(awaited));
      }
      GraphNode node{entry->second};
      append(static_cast<int>(kernels.size()), node);
      kernels.push_back(node.ref);
      nodes.push_back(node.ref);
    }
  }
};

KernelGraph::KernelGraph(const Instance& instance,
                         const std::vector<std::vector<int>>& predecessors, const Append& append)
    : state_(std::make_unique<State>()) {
  state_->space = instance.space;
  const auto populate = [&](const auto& root) { state_->populate(root, predecessors, append); };
#if KOKKOS_VERSION >= 40600
  state_->graph = Kokkos::Experimental::create_graph<Space>(populate);
  state_->graph->instantiate();
#else
  state_->graph = Kokkos::Experimental::create_graph(state_->space, populate);
#endif
}

KernelGraph::~KernelGraph() {
  if (has_native_graphs) fence(state_->space);
}

void KernelGraph::submit() const {
#if KOKKOS_VERSION >= 40600
  state_->graph->submit(state_->space);
#else
  state_->graph->submit();  // the first one instantiates the graph
#endif
}

int KernelGraph::join_nodes() const { return state_->joins; }

}  // namespace partita::detail
