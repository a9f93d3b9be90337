// Moves a periodic field by one cell in each step, with a task for each box: first on two
// instances, and then as a Kokkos graph. See docs/tasks.md.
#include <iostream>
#include <partita/partita.hpp>
#include <partita/schedulers.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::DefaultExecutionSpace exec;
  constexpr int boxes = 6;
  const partita::Halo halo(exec, partita::chop({{0, 0, 0}, {59, 0, 0}}, {10, 1, 1}),
                           {/*ghosts=*/{1, 0, 0}, true, /*periodic=*/{true}});
  const auto u = halo.allocate<double>("u", 1), v = halo.allocate<double>("v", 1);
  partita::parallel_for(
      "start", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int, int) { u[b](i, 0, 0, 0) = 10 * b + i - 1; });

  const partita::ExchangeTasks exchange = partita::HaloTasks(halo).fill(u);
  const auto fill = exchange.local();
  const partita::KernelTasks move(
      "move", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int, int) { v[b](i, 0, 0, 0) = u[b](i - 1, 0, 0, 0); });
  const partita::KernelTasks copy(
      "copy", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int, int) { u[b](i, 0, 0, 0) = v[b](i, 0, 0, 0); });
  const partita::Tasks* const phases[]{fill.get(), &move, &copy};

  enum { u_cells, u_ghosts, v_cells };
  partita::TaskGraphBuilder builder;
  builder.begin_phase("fill");
  for (const auto& task : exchange.outline().local) {
    std::vector<partita::Datum> neighbours;
    for (const int source : task.sources) neighbours.push_back({u_cells, source});
    builder.add_task(task.number, /*cost=*/1, /*reads=*/neighbours,
                     /*writes=*/{{u_ghosts, task.number}});
  }
  builder.begin_phase("move");
  for (int b = 0; b < boxes; ++b)
    builder.add_task(b, 1, {{u_cells, b}, {u_ghosts, b}}, {{v_cells, b}});
  builder.begin_phase("copy");
  for (int b = 0; b < boxes; ++b) builder.add_task(b, 1, {{v_cells, b}}, {{u_cells, b}});
  const partita::TaskGraph graph = std::move(builder).build();
  const partita::Assignment assignment{0, 0, 0, 1, 1, 1};

  partita::InstanceScheduler on_instances(exec, graph, assignment, /*instances=*/2);
  on_instances.run(
      /*first step=*/0, /*end=*/2, [&](const partita::Instance& instance, int task, int /*step*/) {
        phases[graph.tasks[task].phase]->launch(instance.space, graph.tasks[task].partition);
      });

  const partita::GraphScheduler as_graph(
      exec, graph, assignment, [&](partita::GraphNode& node, int task, int /*parity*/) {
        node.ref = phases[graph.tasks[task].phase]->then(node.ref, graph.tasks[task].partition);
      });
  as_graph.submit(/*step=*/2);

  const auto first = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u.views()[0]);
  std::cout << "after three steps, cell 0 holds " << first(1, 0, 0, 0) << '\n';
}
