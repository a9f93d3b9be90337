// A blast wave in a periodic cube of blocks. A step is five kernels, which run as one chain.
// usage: euler [STRATEGY [BLOCK_SIDE [STEPS]]]
#include <iostream>
#include <partita/partita.hpp>

#include "gas.hpp"

using partita::compute, partita::Over, partita::Temporary, partita::Tile;
constexpr int cube = 48, ghosts = 2;

double longest_step(const partita::Plan& cells, const Field& u) {
  const auto shorten = KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
    least = fmin(least, time_step(primitive(load(u[b], i, j, k))));
  };
  double dt = 0;
  partita::parallel_reduce("dt", cells, partita::independent(shorten), Kokkos::Min<double>(dt));
  return dt;
}

// Neither the ghost cells, the primitives nor the fluxes are ever stored.
void advance(const partita::Halo& halo, const partita::Plan& cells, double dt, const Field& from,
             const Field& to) {
  const Temporary<double> w("primitives", 5, Over::grown(ghosts));
  const Temporary<double> fx("fx", 5, Over::faces(0));
  const Temporary<double> fy("fy", 5, Over::faces(1));
  const Temporary<double> fz("fz", 5, Over::faces(2));
  const Field u = from.without_ghosts();
  const auto next = to.as_output();

  const auto update = KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
    const auto updated = [&](int c) {
      return u[b](i, j, k, c) +
             dt * (net_flux<0>(fx[b], i, j, k, c) + net_flux<1>(fy[b], i, j, k, c) +
                   net_flux<2>(fz[b], i, j, k, c));
    };
    store(state_of(updated), next[b], i, j, k);
  };
  partita::parallel_for(
      "step", cells,
      partita::chain(halo.gather(from, w, FindPrimitives{w}), compute(fx, FindFluxes<0>{w, fx}),
                     compute(fy, FindFluxes<1>{w, fy}), compute(fz, FindFluxes<2>{w, fz}),
                     partita::independent(update)));
}

double densest_after(int steps, int side, const std::string& strategy) {
  const Kokkos::DefaultExecutionSpace exec;
  const std::vector<partita::Box> boxes =
      partita::chop({{0, 0, 0}, {cube - 1, cube - 1, cube - 1}}, {side, side, side});
  partita::HaloSpec spec;
  spec.ghosts = {ghosts, ghosts, ghosts};
  spec.periodic = {true, true, true};
  const partita::Halo halo(exec, boxes, spec);
  const partita::Plan cells = halo.cells().with_strategy(strategy);

  // The first block starts at ten times the pressure.
  Field u = halo.allocate<double>("conserved", 5), v = halo.allocate<double>("next", 5);
  partita::parallel_for(
      "start", halo.cells(), KOKKOS_LAMBDA(int b, int i, int j, int k) {
        store(conserved({{1, 0, 0, 0, b == 0 ? 10.0 : 1.0}}), u[b], i, j, k);
      });
  for (int step = 0; step < steps; ++step) {
    advance(halo, cells, longest_step(cells, u), u, v);
    std::swap(u, v);
  }

  double densest = 0;
  const auto raise = KOKKOS_LAMBDA(int b, int i, int j, int k, double& most) {
    most = fmax(most, u[b](i, j, k, 0));
  };
  partita::parallel_reduce("densest", halo.cells(), raise, Kokkos::Max<double>(densest));
  return densest;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string strategy = argc > 1 ? argv[1] : "fused";
  const int side = argc > 2 ? std::max(1, std::stoi(argv[2])) : 8;
  const int steps = argc > 3 ? std::stoi(argv[3]) : 100;
  std::cout.precision(12);
  std::cout << "the densest cell has " << densest_after(steps, side, strategy) << '\n';
}
