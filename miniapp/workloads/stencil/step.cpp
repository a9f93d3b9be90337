#include "miniapp/workloads/stencil/step.hpp"

#include "partitions/space_filling_curve.hpp"

namespace partita {
namespace {

// The ghost cells whose source is too far away in `order` to be still in cache.
double distant_ghosts(const Layout& layout, const HaloPlan& plan, const std::vector<int>& order) {
  constexpr std::int64_t cached_cells = 1 << 20;
  std::vector<std::int64_t> position(order.size());
  std::int64_t cells = 0;
  for (const int p : order) {
    position[p] = cells;
    cells += layout[p].box.cells();
  }
  double distant = 0;
  for (const int p : order) {
    for (const HaloRegion& region : plan[p]) {
      if (region.kind != HaloRegion::Kind::ghosts) continue;
      const double cells_per_line =
          region.axis == 0 ? 8 : 1;  // each cell of an i face has a line to itself
      if (region.source != on_another_rank &&
          std::abs(position[region.source] - position[p]) > cached_cells)
        distant += cells_per_line * region.cells.volume();
    }
  }
  return distant;
}

// A curve replaces the layout's own order, which follows memory, if it keeps neighbours much
// closer.
void order_for_cache(const Layout& layout, const HaloPlan& plan, std::vector<int>& boxes) {
  if (boxes.empty()) return;
  constexpr int row_bias = 4;
  const std::vector<int> curve = morton_order(layout, row_bias);
  if (distant_ghosts(layout, plan, curve) < 0.75 * distant_ghosts(layout, plan, boxes))
    boxes = curve;
}

}  // namespace

Program stencil_step(Mesh& mesh, const StencilOptions& options, const StencilUpdate& update) {
  // Ghost cells are scattered, so one costs about as much as two updated cells.
  Step step(mesh, update.kernel, /*cost_of_ghost_value=*/2.0 / options.components);
  step.alternate(update.read, update.written);
  Accesses uses = reading(update.read).writing(update.written);
  if (!options.ghost_cells) uses.gathering(update.read);
  const auto add_update = [&](const std::vector<int>& boxes) {
    step.add_kernel("update", boxes, uses, [&] { return update.make_phase(boxes); });
  };

  const bool corners = mesh.rules().corners;
  if (options.ghost_cells)
    step.begin_fill(update.read, ExchangeKind::fill, corners);
  else
    step.begin_fill(update.read, ExchangeKind::beside_gather);
  std::vector<int> boxes = all_boxes(mesh.layout().size());
  // A chain's tasks are those of all boxes, in their own order.
  const bool is_chain = update.kernel == KernelKind::lambda && !options.ghost_cells;
  if (!is_chain) order_for_cache(mesh.layout(), mesh.halo_plan(corners), boxes);
  if (!is_chain && mesh.layout().share() != nullptr) {
    const auto waiting = std::stable_partition(boxes.begin(), boxes.end(),
                                               [&](int b) { return !step.waits_for_message(b); });
    add_update({boxes.begin(), waiting});
    boxes.erase(boxes.begin(), waiting);
  }
  step.end_fill();
  add_update(boxes);
  step.average_down(update.written);
  return std::move(step).finish();
}

}  // namespace partita
