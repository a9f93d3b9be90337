// Untimed passes over a mesh's Views, ghost cells included, which set their start values.
#pragma once

#include "miniapp/fields/cells.hpp"
#include "miniapp/fields/mesh.hpp"
#include "miniapp/fields/seed.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Where a box's View lies on its level.
struct ViewPlace {
  std::int64_t corner[3];
  std::int64_t domain_lo[3];
  std::int64_t period[3];  // 0 along an axis that does not wrap
  int own_lo[3];           // in the View's indices
  int own_hi[3];

  // The index on the level of the cell that a View's index stands for.
  KOKKOS_FUNCTION std::int64_t cell(int axis, int index) const {
    std::int64_t cell = corner[axis] + index;
    while (period[axis] > 0 && cell < domain_lo[axis]) cell += period[axis];
    while (period[axis] > 0 && cell >= domain_lo[axis] + period[axis]) cell -= period[axis];
    return cell;
  }

  KOKKOS_FUNCTION bool owns(int i, int j, int k) const {
    return i >= own_lo[0] && i <= own_hi[0] && j >= own_lo[1] && j <= own_hi[1] && k >= own_lo[2] &&
           k <= own_hi[2];
  }
};

// An entry of a View, ghost cells included.
struct ViewCell {
  int b, i, j, k;
  std::int64_t on_level[3];
  bool is_own;

  KOKKOS_FUNCTION double seed(int component) const {
    return partita::seed(on_level[0], on_level[1], on_level[2], component);
  }
};

template <class Visit>
struct VisitViewCells {
  const ViewPlace* places;
  Visit visit;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    const ViewPlace& place = places[b];
    visit(ViewCell{
        b, i, j, k, {place.cell(0, i), place.cell(1, j), place.cell(2, k)}, place.owns(i, j, k)});
  }
};

class MeshPasses {
 public:
  explicit MeshPasses(const Mesh& mesh);

  // Calls visit(const ViewCell&) in a kernel.
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    fused_parallel_for("partita::each cell", frames_, VisitViewCells<Visit>{places_.data(), visit});
  }

 private:
  Plan frames_;
  Array<ViewPlace> places_;
};

}  // namespace partita
