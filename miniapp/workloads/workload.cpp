#include "miniapp/workloads/workload.hpp"

namespace partita {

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
