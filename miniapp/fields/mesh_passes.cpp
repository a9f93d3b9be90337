#include "miniapp/fields/mesh_passes.hpp"

#include <cmath>

namespace partita {
namespace {

std::vector<Box> from_zero(std::vector<Box> boxes) {
  for (Box& box : boxes) box = box_of_size(box.extents());
  return boxes;
}

}  // namespace

MeshPasses::MeshPasses(const Mesh& mesh)
    : mesh_(mesh), frames_(main_instance().space, from_zero(mesh.frames())) {
  const Layout& layout = mesh.layout();
  const std::vector<Box> domains = layout.whole().domains();
  std::vector<ViewPlace> places(layout.size());
  std::int64_t cells = 0;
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
    first_cells_.push_back(cells);
    cells += box.cells();
  }
  places_ = upload("places of Views", places);
}

Check MeshPasses::judge(const std::vector<BoxCheck>& boxes, double tolerance) {
  BoxCheck all;
  for (const BoxCheck& box : boxes) {
    all.answer += box.answer;
    all.largest_error = std::max(all.largest_error, box.largest_error);
  }
  const auto answer = static_cast<double>(all.answer);
  return check_of(answer, std::isfinite(answer), all.largest_error, tolerance);
}

}  // namespace partita
