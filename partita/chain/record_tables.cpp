#include "partita/chain/record_tables.hpp"

#include "partita/chain/tables.hpp"
#include "partita/halo/state.hpp"
#include "partita/launch/plan_tables.hpp"

namespace partita::detail {

RecordTables::RecordTables(const Plan& given, const ChainStructure::Record& record,
                           const TileTables* tiled) {
  const PlanTables& own = tables_of(given);
  const HaloState& halo = *record.faces->halo;
  if (mesh_of(given).halo.lock().get() != &halo && loop_boxes(given) != halo.views().cells())
    throw std::invalid_argument(
        "partita::FluxRegister::record: the chain must be launched on a plan of the register's "
        "halo, such as its cells()");

  std::vector<std::vector<FaceEntry>> groups(tiled != nullptr ? tiled->first_tile.back()
                                                              : own.whole_boxes());
  for (int entry = 0; entry < own.box_count(); ++entry) {
    const Box& box = loop_boxes(given)[entry];
    for (const FaceEntry& face : record.faces->faces[record.axis][own.number_of(entry)]) {
      const Box visited = intersection(face.cells.widened(), box);
      if (visited.empty()) continue;
      if (tiled == nullptr) {
        groups[own.number_of(entry)].push_back(face.part(visited));
        continue;
      }
      const Chopping tiles(box, tiled->longest());
      for_each_point(tiles.meeting(visited), [&](const Point& tile) {
        groups[tiled->first_tile_of_entry[entry] + offset_in(tiles.grid(), tile)].push_back(
            face.part(intersection(visited, tiles.piece(tile))));
      });
    }
  }

  std::vector<FaceEntry> all;
  RegionsByBox by_group{{0}, /*numbers_regions=*/true};
  for (const std::vector<FaceEntry>& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
    by_group.first.push_back(static_cast<int>(all.size()));
  }
  if (all.empty()) return;
  faces = copy_to(own.space, "recorded faces", all);
  if (tiled != nullptr) {
    first_of_tile = copy_to(own.space, "first recorded faces", by_group.first);
    return;
  }
  std::vector<Box> boxes(all.size());
  std::transform(all.begin(), all.end(), boxes.begin(),
                 [](const FaceEntry& face) { return face.cells.widened(); });
  plan = plan_on_mesh(own.space, mesh_of(given), boxes, by_group);
}

}  // namespace partita::detail
