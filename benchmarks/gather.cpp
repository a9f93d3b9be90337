// An exchange and a 7-point update, on one View for each box, with periodic sides.
//
//   partita-gather-benchmark BOXES
//
// Prints the median seconds of a fill and a launch, and then of a chain that gathers. It fails if
// their results differ.
#include <iostream>

#include "benchmarks/box_rows.hpp"
#include "benchmarks/launch_seconds.hpp"
#include "partita/partita.hpp"

template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION double smoothed(const Cells& u, int i, int j, int k) {
  return 0.25 * u(i, j, k, 0) + 0.125 * (u(i - 1, j, k, 0) + u(i + 1, j, k, 0) + u(i, j - 1, k, 0) +
                                         u(i, j + 1, k, 0) + u(i, j, k - 1, 0) + u(i, j, k + 1, 0));
}

void measure(const std::vector<partita::Box>& boxes) {
  const Kokkos::DefaultExecutionSpace exec;
  const partita::Halo halo(exec, boxes, {{1, 1, 1}, false, {true, true, true}});
  const auto u = halo.allocate<double>("u", 1);
  const auto filled = halo.allocate<double>("filled", 1).as_output();
  const auto gathered = halo.allocate<double>("gathered", 1).as_output();
  partita::parallel_for(
      "start", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k, 0) = (b + i * j + 7 * k) % 64; });

  const auto update = partita::independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
    filled[b](i, j, k, 0) = smoothed(u[b], i, j, k);
  });
  const partita::Temporary<double> near(1, partita::Over::grown(1));
  const auto step =
      partita::chain(halo.gather(u, near),
                     partita::independent(KOKKOS_LAMBDA(partita::Tile b, int i, int j, int k) {
                       gathered[b](i, j, k, 0) = smoothed(near[b], i, j, k);
                     }));
  const double gather =
      median_of_each([&] { partita::parallel_for("gather", halo.cells(), step); });
  const double fill = median_of_each([&] {
    halo.fill(u);
    partita::parallel_for("update", halo.cells(), update);
  });

  int differing = 0;
  partita::parallel_reduce(
      "check", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int j, int k, int& count) {
        count += filled[b](i, j, k, 0) != gathered[b](i, j, k, 0) ? 1 : 0;
      },
      differing);
  if (differing > 0) throw std::runtime_error(std::to_string(differing) + " cells differ");
  std::cout << fill << ' ' << gather << '\n';
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw std::runtime_error("usage: partita-gather-benchmark BOXES");
  measure(read_box_rows(argv[1]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
