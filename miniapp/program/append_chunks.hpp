// Makes a graph node of one of the library's chunk-level kernels.
#pragma once

#include <functional>

#include "miniapp/backend/kokkos.hpp"
#include "partita/backend/graph_node.hpp"

namespace partita {

// A host calls such a kernel once for a whole block of cells, so it can afford a std::function.
// Kokkos' graph code is then compiled once for each policy, and not again for each body.
struct AppendChunks {
  const std::string& label;
  GraphNode& node;

  template <class KokkosPolicy, class Kernel>
  void operator()(const KokkosPolicy& policy, const Kernel& kernel) const {
    const AppendNode append{label, node};
    using Member = typename KokkosPolicy::member_type;
    if constexpr (on_gpu)
      append(policy, kernel);
    else if constexpr (std::is_invocable_v<Kernel, Member>)
      append(policy, std::function<void(const Member&)>(kernel));
    else
      append(policy, std::function(kernel));
  }
};

}  // namespace partita
