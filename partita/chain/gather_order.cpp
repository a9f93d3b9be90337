#include "partita/chain/gather_order.hpp"

#include <numeric>

#include "partita/chain/tables.hpp"
#include "partita/halo/state.hpp"
#include "partita/launch/plan_tables.hpp"

namespace partita::detail {

std::shared_ptr<HaloState> gathering_halo(const Plan& plan, std::uint64_t number) {
  std::shared_ptr<HaloState> halo = mesh_of(plan).halo.lock();
  if (!halo || halo->number != number)
    throw std::invalid_argument(
        "partita::Halo::gather: the chain must be launched on a plan of the same halo, such as its "
        "cells(), while that halo exists");
  return halo;
}

void require_within_ghosts(const Plan& plan, const Reach& reach) {
  const std::shared_ptr<HaloState> halo = mesh_of(plan).halo.lock();
  const PlanTables& own = tables_of(plan);
  const LoopOrder order = mesh_of(plan).order;
  for (int entry = 0; entry < own.box_count(); ++entry) {
    const auto [i, j, k] = halo->views().extents()[own.number_of(entry)];
    const Box frame = box_of_size({i, j, k});
    const Box gathered = extended(loop_boxes(plan)[entry], reach);
    if (!gathered.empty() && !(hull(gathered, frame) == frame))
      throw std::invalid_argument(
          "partita::Halo::gather: the temporary is wider than the ghosts: in box " +
          std::to_string(halo->mesh().own_boxes[own.number_of(entry)]) + " it has " +
          to_string(order.of(gathered), 3) + ", but the View has " + to_string(order.of(frame), 3));
  }
}

TileOrder::TileOrder(const Plan& plan, const TileTables& tiled, const Reach& reach) {
  const std::shared_ptr<HaloState> halo = mesh_of(plan).halo.lock();
  const PlanTables& own = tables_of(plan);
  const Reach mirrored{{reach.above[0], reach.above[1], reach.above[2]},
                       {reach.below[0], reach.below[1], reach.below[2]}};
  std::vector<bool> is_late(tiled.first_tile.back());
  halo->ghosts().plan.for_each_late_region([&](int view, const Box& ghosts) {
    for (int entry = own.first_entry(view); entry < own.first_entry(view + 1); ++entry) {
      const Box readers = intersection(extended(ghosts, mirrored), loop_boxes(plan)[entry]);
      if (readers.empty()) continue;
      const Chopping pieces(loop_boxes(plan)[entry], tiled.longest());
      for_each_point(pieces.meeting(readers), [&](const Point& tile) {
        is_late[tiled.first_tile_of_entry[entry] + offset_in(pieces.grid(), tile)] = true;
      });
    }
  });
  std::vector<int> order(is_late.size());
  std::iota(order.begin(), order.end(), 0);
  early = static_cast<int>(
      std::stable_partition(order.begin(), order.end(), [&](int tile) { return !is_late[tile]; }) -
      order.begin());
  for (const int tile : order)
    cost_before.push_back(cost_before.back() + tiled.cost_before[tile + 1] -
                          tiled.cost_before[tile]);
  tiles = copy_to(own.space, "order of tiles", order);
}

}  // namespace partita::detail
