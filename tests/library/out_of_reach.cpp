// A chain that reads a temporary at an offset, which is within its reach only if it is 0 or -1.
// usage: out_of_reach STRATEGY OFFSET
#include "partita/partita.hpp"

using partita::Over, partita::Tile;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const partita::Plan plan(Kokkos::DefaultExecutionSpace(), {{{0, 0, 0}, {7, 7, 7}}}, argv[1]);
  const int offset = std::stoi(argv[2]);
  const partita::Temporary<int> p("pressure", 1, Over::grown(1)), f("flux", 1, Over::faces(2));
  const auto set = KOKKOS_LAMBDA(Tile b, int i, int j, int k) { p[b](i, j, k) = 1; };
  const auto read = KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
    f[b](i, j, k) = p[b](i, j, k + offset);
  };
  const auto add = KOKKOS_LAMBDA(Tile b, int i, int j, int k, int& sum) {
    sum += f[b](i, j, k + 1);
  };
  int sum = 0;
  partita::parallel_reduce(
      "step", plan, partita::chain(partita::compute(p, set), partita::compute(f, read), add), sum);
  return sum == 8 * 8 * 8 ? 0 : 1;
}
