#include "miniapp/workloads/workload.hpp"

#include <sstream>

namespace partita {

Check check_of(double answer, bool all_are_numbers, double largest_error, double tolerance) {
  if (!all_are_numbers)
    return {answer,
            "a cell is not a number, so it was never written or read an unfilled ghost cell",
            std::nullopt};
  std::ostringstream fault;
  if (largest_error > tolerance)
    fault << "a cell differs from the expected value by " << largest_error;
  return {answer, fault.str(), largest_error};
}

void set_independent_tasks(Program& program, const Layout& layout, const std::string& phase,
                           bool cleared) {
  enum Field { zeros, result };
  TaskGraphBuilder graph;
  if (cleared) {
    graph.begin_phase("clear");
    graph.add_task(no_partition, layout.size() + 1, {}, {{zeros}});
  }
  graph.begin_phase(phase);
  for (int p = 0; p < layout.size(); ++p)
    graph.add_task(p, layout[p].box.volume(), {{zeros}}, {{result, p}});
  program.graph = std::move(graph).build();
  program.neighbours.resize(layout.size());
}

}  // namespace partita
