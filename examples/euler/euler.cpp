// A blast wave in a periodic cube of blocks, with a kernel for each formula.
// usage: euler [STRATEGY [BLOCK_SIDE [STEPS]]]
#include <iostream>
#include <partita/partita.hpp>

#include "miniapp/workloads/euler/physics.hpp"

using namespace partita::euler;
using Field = partita::Pack<Kokkos::View<double****, Kokkos::LayoutLeft>>;
constexpr int cube = 48, ghosts = 2;

struct Solver {
  partita::Halo halo;
  partita::Plan cells;
  Field w, flux;

  void find_primitives(const Field& u) const {
    const Field w = this->w;
    halo.fill(u);
    partita::parallel_for("primitives", cells.grown(ghosts),
                          partita::independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
                            store(primitive(load(u[b], i, j, k)), w[b], i, j, k);
                          }));
  }

  double longest_step() const {
    const Field w = this->w;
    const auto shorten = KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
      least = fmin(least, time_step(load(w[b], i, j, k), 3));
    };
    double dt = 0;
    partita::parallel_reduce("dt", cells, partita::independent(shorten), Kokkos::Min<double>(dt));
    return dt;
  }

  // Adds what flows along one axis in the time dt.
  void add_fluxes(int axis, double dt, const Field& u) const {
    const Field w = this->w, f = flux;
    const int di = axis == 0, dj = axis == 1, dk = axis == 2;
    partita::parallel_for("flux", cells.faces(axis),
                          partita::independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
                            const auto at = [&](int n) {
                              return load(w[b], i + n * di, j + n * dj, k + n * dk, axis);
                            };
                            const State left = at(-1) + half_slope(at(-2), at(-1), at(0));
                            const State right = at(0) - half_slope(at(-1), at(0), at(1));
                            store(face_flux(left, right), f[b], i, j, k, axis);
                          }));
    const auto update = KOKKOS_LAMBDA(int b, int i, int j, int k, int c) {
      u[b](i, j, k, c) += dt * (f[b](i, j, k, c) - f[b](i + di, j + dj, k + dk, c));
    };
    partita::parallel_for("update", cells, partita::each_component(5, update));
  }
};

double densest_after(int steps, int side, const std::string& strategy) {
  const Kokkos::DefaultExecutionSpace exec;
  const std::vector<partita::Box> boxes =
      partita::chop({{0, 0, 0}, {cube - 1, cube - 1, cube - 1}}, {side, side, side});
  const auto make_field = [&](const std::string& name) {
    std::vector<Kokkos::View<double****, Kokkos::LayoutLeft>> views;
    views.reserve(boxes.size());
    for (const partita::Box& box : boxes)
      views.emplace_back(name, box.extent(0) + 2 * ghosts, box.extent(1) + 2 * ghosts,
                         box.extent(2) + 2 * ghosts, 5);
    return partita::pack(exec, views);
  };
  partita::HaloSpec spec;
  spec.ghosts = {ghosts, ghosts, ghosts};
  spec.periodic = {true, true, true};
  const partita::Halo halo(exec, boxes, spec);
  const Solver solver{halo, halo.cells().with_strategy(strategy), make_field("primitives"),
                      make_field("flux")};

  // The first block starts at ten times the pressure.
  const Field u = make_field("conserved");
  partita::parallel_for(
      "start", halo.cells(), KOKKOS_LAMBDA(int b, int i, int j, int k) {
        store(conserved({{1, 0, 0, 0, b == 0 ? 10.0 : 1.0}}), u[b], i, j, k);
      });
  for (int step = 0; step < steps; ++step) {
    solver.find_primitives(u);
    const double dt = solver.longest_step();
    for (int axis = 0; axis < 3; ++axis) solver.add_fluxes(axis, dt, u);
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
