// The heat equation on slabs of uneven width, each with its own Views and ghost cells.
#include <cmath>
#include <iostream>
#include <partita/partita.hpp>

using Field = Kokkos::View<double***, Kokkos::LayoutLeft>;  // i runs fastest

void solve(int slabs, int side, int steps) {
  const Kokkos::DefaultExecutionSpace exec;

  // A box is a slab's own cells, in the indices of its Views. The outer ghost cells stay at 0.
  std::vector<partita::Box> boxes;
  std::vector<Field> now, next;
  for (int b = 0; b < slabs; ++b) {
    const int width = 2 + b * b % 29;
    boxes.push_back({{1, 1, 1}, {width, side, side}});
    now.emplace_back("now", width + 2, side + 2, side + 2);
    next.emplace_back("next", width + 2, side + 2, side + 2);
  }
  // Plans and packs last until the boxes change.
  const partita::Plan cells(exec, boxes);
  const partita::Plan joints(exec,
                             std::vector(slabs - 1, partita::Box{{0, 1, 1}, {0, side, side}}));
  auto u = partita::pack(exec, now);
  auto v = partita::pack(exec, next);

  // A cold streak along the bar, in every third slab.
  const double wave = std::acos(-1.0) / (side + 1);
  partita::parallel_for(
      "start", cells, KOKKOS_LAMBDA(int b, int i, int j, int k) {
        u[b](i, j, k) = b % 3 == 0 ? -sin(wave * j) * sin(wave * k) : 0;
      });

  const double rate = 0.125;  // the diffusivity times dt over dx^2
  for (int step = 0; step < steps; ++step) {
    partita::parallel_for(
        "ghost cells", joints, KOKKOS_LAMBDA(int b, int /*i*/, int j, int k) {
          const int last = u[b].extent_int(0) - 2;
          u[b](last + 1, j, k) = u[b + 1](1, j, k);
          u[b + 1](0, j, k) = u[b](last, j, k);
        });
    partita::parallel_for(
        "diffuse", cells, KOKKOS_LAMBDA(int b, int i, int j, int k) {
          const auto t = u[b];
          const double around = t(i - 1, j, k) + t(i + 1, j, k) + t(i, j - 1, k) + t(i, j + 1, k) +
                                t(i, j, k - 1) + t(i, j, k + 1);
          v[b](i, j, k) = t(i, j, k) + rate * (around - 6 * t(i, j, k));
        });
    std::swap(u, v);
  }

  double coldest = 0;
  partita::parallel_reduce(
      "coldest", cells,
      KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
        if (u[b](i, j, k) < least) least = u[b](i, j, k);
      },
      Kokkos::Min<double>(coldest));
  std::cout.precision(12);
  std::cout << "the coldest cell is at " << coldest << '\n';
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  solve(/*slabs=*/200, /*side=*/15, /*steps=*/100);
}
