#pragma once

#include "partita/backend/kokkos.hpp"

#include <Kokkos_Graph.hpp>

namespace partita::detail {

struct GraphNode {
  Kokkos::Experimental::GraphNodeRef<Space> ref;
};

// Takes the place of a launch: it replaces `node` by a kernel node that follows it. The policy must
// be on the default instance, as Kokkos 5 demands; the graph has an instance of its own.
struct AppendNode {
  const std::string& label;
  GraphNode& node;

  template <class KokkosPolicy, class Functor>
  void operator()(KokkosPolicy policy, const Functor& functor) const {
    node.ref = node.ref.then_parallel_for(label, std::move(policy), functor);
  }
};

}  // namespace partita::detail
