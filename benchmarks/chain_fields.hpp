// The data of one of the steps in chain_steps.hpp, on a list of boxes.
#pragma once

#include "benchmarks/chain_steps.hpp"
#include "miniapp/fields/seed.hpp"

namespace chain_steps {

template <class Step>
class Fields {
 public:
  using Real = typename Step::Real;
  using Space = Kokkos::DefaultExecutionSpace;

  explicit Fields(const std::vector<partita::Box>& boxes) {
    for (const partita::Box& box : boxes) {
      const partita::Box frame = grown(box, Step::ghosts, Step::dimensions);
      frames.push_back(partita::box_of_size(frame.extents()));
      cells.push_back(shifted(box, partita::negated(frame.lo)));
    }
    u = field();
    v = field();
    fused = field();
    start();
  }

  // A rough gas whose pressure is positive.
  void start() const {
    const Field<Real> first = u;
    const auto set = KOKKOS_LAMBDA(int b, int i, int j, int k, int c) {
      first[b](i, j, k, c) = partita::seed(i + 100 * b, j, k, c) + (c == 4 ? 3 : c > 0 ? -1.5 : 0);
    };
    partita::parallel_for("start", {Space(), frames}, each_component(Step::components, set));
  }

  // Between `v` and `fused`. Not a number counts as a difference.
  long differing_values() const {
    const Field<Real> one = v, other = fused;
    const auto count = KOKKOS_LAMBDA(int b, int i, int j, int k, int c, long& sum) {
      const Real wanted = one[b](i, j, k, c);
      const double allowed = (sizeof(Real) == 4 ? 1e-5 : 1e-12) * (1 + fabs(wanted));
      sum += fabs(other[b](i, j, k, c) - wanted) <= allowed ? 0 : 1;
    };
    long sum = 0;
    partita::parallel_reduce("check", {Space(), cells}, each_component(Step::components, count),
                             sum);
    return sum;
  }

  std::vector<partita::Box> frames;
  std::vector<partita::Box> cells;
  Field<Real> u, v, fused;

 private:
  // Its Views lie in one array, as those of an AMR code's arena do.
  Field<Real> field() {
    const auto size_of = [](const partita::Box& frame) {
      return partita::ceil_div(frame.cells() * Step::components, 32) * 32;
    };
    std::int64_t size = 0;
    for (const partita::Box& frame : frames) size += size_of(frame);
    Real* next = arenas_.emplace_back("field", size).data();
    std::vector<Kokkos::View<Real****, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>> views;
    for (const partita::Box& frame : frames) {
      views.emplace_back(next, frame.extent(0), frame.extent(1), frame.extent(2), Step::components);
      next += size_of(frame);
    }
    return partita::pack(Space(), views);
  }

  std::vector<Kokkos::View<Real*>> arenas_;
};

}  // namespace chain_steps
