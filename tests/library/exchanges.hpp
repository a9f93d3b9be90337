#pragma once

#include "partita/schedulers.hpp"
#include "tests/library/support.hpp"

namespace partita::library_test {

// Box by box, and last to first.
inline void run_exchange(const ExchangeTasks& exchange, bool as_graph) {
  const auto run = [&](const std::unique_ptr<Tasks>& tasks) {
    if (as_graph) {
      const detail::KernelGraph graph(
          Exec(), std::vector<std::vector<int>>(tasks->size()),
          [&](int b, GraphNode& node) { node.ref = tasks->then(node.ref, b); });
      graph.submit();
      Kokkos::fence();
    } else {
      for (int b = tasks->size() - 1; b >= 0; --b) tasks->launch(Exec(), b);
      Kokkos::fence();
    }
  };
  run(exchange.pack());
  exchange.post(Exec());
  run(exchange.local());
  exchange.wait(Exec());
  run(exchange.unpack());
}

}  // namespace partita::library_test
