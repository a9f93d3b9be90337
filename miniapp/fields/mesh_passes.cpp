#include "miniapp/fields/mesh_passes.hpp"

namespace partita {
namespace {

std::vector<Box> from_zero(std::vector<Box> boxes) {
  for (Box& box : boxes) box = box_of_size(box.extents());
  return boxes;
}

}  // namespace

MeshPasses::MeshPasses(const Mesh& mesh)
    : frames_(main_instance().space, from_zero(mesh.frames())) {
  const Layout& layout = mesh.layout();
  const std::vector<Box> domains = layout.whole().domains();
  std::vector<ViewPlace> places(layout.size());
  for (int b = 0; b < layout.size(); ++b) {
    const Box& box = layout[b].box;
    const Box& domain = domains[layout[b].level];
    ViewPlace& place = places[b];
    for (int axis = 0; axis < 3; ++axis) {
      place.corner[axis] = mesh.frames()[b].lo[axis];
      place.domain_lo[axis] = domain.lo[axis];
      place.period[axis] = mesh.rules().periodic[axis] ? domain.extent(axis) : 0;
      place.own_lo[axis] = static_cast<int>(box.lo[axis] - place.corner[axis]);
      place.own_hi[axis] = static_cast<int>(box.hi[axis] - place.corner[axis]);
    }
  }
  places_ = upload("places of Views", places);
}

}  // namespace partita
