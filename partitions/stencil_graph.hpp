// The task graph of a double-buffered stencil step. It needs the geometry alone.
#pragma once

#include "partitions/halo_plan.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

namespace stencil_phase {
constexpr const char* halo = "halo";                // ghost cells from the same level
constexpr const char* coarse_halo = "coarse halo";  // ghost cells from coarser levels
constexpr const char* fine_halo = "fine halo";      // from finer levels, on a mesh of leaves
constexpr const char* update = "update";
constexpr const char* average = "average down";  // one phase for each level, finest first
constexpr const char* pack = "pack";             // into the mirrors that an exchange sends
constexpr const char* messages = "messages";     // twice for each exchange: to post, and to wait
}  // namespace stencil_phase

// Without `ghost_cells` there are no halo phases: the update reads its neighbours itself.
// A partition has no task in a phase that gives it nothing to do. Costs are in cells.
// Within a phase, tasks are ordered so that neighbours meet in cache. Where other ranks run, boxes
// that need nothing from them are updated while the messages travel.
TaskGraph stencil_graph(const Layout& layout, const HaloPlan& plan, bool ghost_cells);

// The same graph, with what each of its phases does.
struct StencilStep {
  enum class Phase { halo, coarse_halo, fine_halo, update, average, pack, post, wait };

  TaskGraph graph;
  std::vector<Phase> phases;
};

StencilStep stencil_step(const Layout& layout, const HaloPlan& plan, bool ghost_cells);

}  // namespace partita
