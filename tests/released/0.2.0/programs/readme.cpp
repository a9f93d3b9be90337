#include <iostream>
#include <partita/partita.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::DefaultExecutionSpace exec;
  std::vector<partita::Box> boxes;                                 // {lo, hi}, both included
  std::vector<Kokkos::View<double***, Kokkos::LayoutLeft>> views;  // yours, one for each box
  for (int n = 4; n < 40; ++n) {
    boxes.push_back({{0, 0, 0}, {n - 1, 15, 7}});
    views.emplace_back("u", n, 16, 8);
  }
  partita::Plan plan(exec, boxes);      // both last until the next regrid
  auto u = partita::pack(exec, views);  // in a kernel, u[b] indexes like views[b]

  partita::parallel_for(
      "add", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k) += 0.5; });

  double least;
  partita::parallel_reduce(
      "least", plan,
      KOKKOS_LAMBDA(int b, int i, int j, int k, double& m) {
        if (u[b](i, j, k) < m) m = u[b](i, j, k);
      },
      Kokkos::Min<double>(least));
  std::cout << "least: " << least << '\n';
}
