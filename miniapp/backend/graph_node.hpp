#pragma once

#include "miniapp/backend/kokkos.hpp"

#include <Kokkos_Graph.hpp>

namespace partita {

struct GraphNode {
  Kokkos::Experimental::GraphNodeRef<Space> ref;
};

}  // namespace partita
