#include "partita/amr/flux_tables.hpp"

#include "partita/halo/state.hpp"

namespace partita::detail {

FluxTables::FluxTables(const HaloState& halo, FluxFaces found)
    : exchange(halo.space, std::move(found.exchange)) {
  const Space& space = halo.space;
  by_view.halo = &halo;
  for (auto& of_axis : by_view.faces) of_axis.resize(halo.mesh().views);
  std::vector<FaceEntry> entries;
  std::array<std::vector<int>, groups> members;
  for (const FluxFace& face : found.faces) {
    const IntBox box = IntBox::of(face.cells);
    members[face.axis * groups_of_an_axis + (face.is_coarse ? 1 + face.side : 0)].push_back(
        static_cast<int>(entries.size()));
    entries.push_back({box, cells, box.extent[0], box.extent[0] * box.extent[1], face.view,
                       face.level, face.side, face.width});
    by_view.faces[face.axis][face.view].push_back(entries.back());
    cells += box.cells();
  }

  std::vector<FaceEntry> sorted;
  std::vector<Box> boxes;
  for (int group = 0; group < groups; ++group) {
    for (const int face : members[group]) {
      sorted.push_back(entries[face]);
      boxes.push_back(found.faces[face].cells);
    }
    first_of_group[group + 1] = static_cast<int>(sorted.size());
  }
  faces = copy_to(space, "faces between levels", entries);
  in_groups = copy_to(space, "faces between levels", sorted);
  launches =
      std::make_unique<PlanTables>(space, boxes, PatternAndPolicy::named("fused"), std::nullopt);
}

}  // namespace partita::detail
