// The heat equation on a bar cut into slabs of uneven width, on any number of ranks.
#include <iostream>
#include <partita/partita.hpp>
#ifdef HEAT_MPI
#include <partita/mpi.hpp>
#endif

using Field = Kokkos::View<double***, Kokkos::LayoutLeft>;  // i runs fastest
constexpr int slabs = 200, side = 15, steps = 100;

double coldest_own_cell(const partita::Distribution& distribution) {
  const Kokkos::DefaultExecutionSpace exec;
  std::vector<partita::Box> boxes;  // of all ranks, in global indices
  for (int b = 0, x = 0; b < slabs; x += 2 + b * b % 29, ++b)
    boxes.push_back({{x, 0, 0}, {x + 1 + b * b % 29, side - 1, side - 1}});

  // Halos, plans and packs last until the boxes change. The ghost cells outside the bar stay at 0.
  partita::HaloSpec spec;
  spec.ghosts = {1, 1, 1};
  spec.corners = false;
  const partita::Halo halo(exec, boxes, spec, distribution);
  std::vector<Field> now, next;
  for (const int b : halo.own_boxes()) {
    now.emplace_back("now", boxes[b].extent(0) + 2, side + 2, side + 2);
    next.emplace_back("next", boxes[b].extent(0) + 2, side + 2, side + 2);
  }
  auto u = partita::pack(exec, now), v = partita::pack(exec, next);

  // A cold streak along the bar, in each slab of an odd width.
  const double wave = 3.14159265358979324 / (side + 1);
  const auto start = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    u[b](i, j, k) = u[b].extent(0) % 2 == 1 ? -sin(wave * j) * sin(wave * k) : 0;
  };
  partita::parallel_for("start", halo.cells(), start);

  for (int step = 0; step < steps; ++step, std::swap(u, v)) {
    const auto diffuse = KOKKOS_LAMBDA(int b, int i, int j, int k) {
      const auto t = u[b];
      const double around = t(i - 1, j, k) + t(i + 1, j, k) + t(i, j - 1, k) + t(i, j + 1, k) +
                            t(i, j, k - 1) + t(i, j, k + 1);
      v[b](i, j, k) = t(i, j, k) + 0.125 * (around - 6 * t(i, j, k));
    };
    halo.begin(u);
    partita::parallel_for("diffuse", halo.interior(), diffuse);  // while the messages travel
    halo.end();
    partita::parallel_for("diffuse", halo.rim(), diffuse);
  }

  double coldest = 0;
  const auto lower = KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
    if (u[b](i, j, k) < least) least = u[b](i, j, k);
  };
  partita::parallel_reduce("coldest", halo.cells(), lower, Kokkos::Min<double>(coldest));
  return coldest;
}

int main(int argc, char** argv) {
  int rank = 0;
#ifdef HEAT_MPI
  MPI_Init(&argc, &argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<int> owners(slabs);
  for (int b = 0; b < slabs; ++b) owners[b] = b * ranks / slabs;
  double coldest = coldest_own_cell(partita::distribution(MPI_COMM_WORLD, owners));
  MPI_Allreduce(MPI_IN_PLACE, &coldest, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  MPI_Finalize();
#else
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double coldest = coldest_own_cell({});
#endif
  std::cout.precision(12);
  if (rank == 0) std::cout << "the coldest cell is at " << coldest << '\n';
}
