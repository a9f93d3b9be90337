// A 7-point update of Views that are indexed (i, j, k). It is built once for each layout, which
// PARTITA_IJK_VIEW states.
//
//   partita-left-benchmark BOXES
//   partita-right-benchmark BOXES
//
// Prints the median seconds of a launch, a fill, and a chain that gathers.
#include <iostream>

#include "benchmarks/box_rows.hpp"
#include "benchmarks/launch_seconds.hpp"
#include "partita/partita.hpp"

using View = PARTITA_IJK_VIEW;

template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION double smoothed(const Cells& u, int i, int j, int k) {
  return 0.25 * u(i, j, k) + 0.125 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                      u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1));
}

partita::Pack<View> field_on(const std::vector<partita::Box>& boxes) {
  std::vector<View> views;
  for (const partita::Box& box : boxes)
    views.emplace_back("u", box.extent(0) + 2, box.extent(1) + 2, box.extent(2) + 2);
  return partita::pack(Kokkos::DefaultExecutionSpace(), views);
}

void measure(const std::vector<partita::Box>& boxes) {
  const partita::Halo halo({}, boxes, {{1, 1, 1}, false, {true, true, true}});
  const auto u = field_on(boxes);
  const auto next = field_on(boxes).as_output();
  const auto update = partita::independent(
      KOKKOS_LAMBDA(int b, int i, int j, int k) { next[b](i, j, k) = smoothed(u[b], i, j, k); });
  const partita::Temporary<double> near(1, partita::Over::grown(1));
  const auto step =
      partita::chain(halo.gather(u, near),
                     partita::independent(KOKKOS_LAMBDA(partita::Tile b, int i, int j, int k) {
                       next[b](i, j, k) = smoothed(near[b], i, j, k);
                     }));
  std::cout << median_of_each([&] { partita::parallel_for("update", halo.cells(), update); }) << ' '
            << median_of_each([&] { halo.fill(u); }) << ' '
            << median_of_each([&] { partita::parallel_for("gather", halo.cells(), step); }) << '\n';
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw std::runtime_error(std::string("usage: ") + argv[0] + " BOXES");
  measure(read_box_rows(argv[1]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
