// Partita with one more workload, a Laplacian. See CONTRIBUTING.md.
#include "miniapp/cli/command_line.hpp"
#include "miniapp/workloads/lambda_workload.hpp"

using namespace partita;

// The step, as you would launch it through the library.
void laplacian_step(Step& step, const Field<double>& in, const Field<double>& out) {
  const auto u = in.read_only;
  const auto v = out.pack;
  // Along an axis that the layout lacks, the neighbours are the cell itself.
  const int dj = step.mesh().layout().dimensions() > 1 ? 1 : 0;
  const int dk = step.mesh().layout().dimensions() > 2 ? 1 : 0;

  step.fill(in);
  step.parallel_for(
      "laplacian", Over::cells(), KOKKOS_LAMBDA(int b, int i, int j, int k) {
        v[b](i, j, k, 0) = u[b](i - 1, j, k, 0) + u[b](i + 1, j, k, 0) + u[b](i, j - dj, k, 0) +
                           u[b](i, j + dj, k, 0) + u[b](i, j, k - dk, 0) + u[b](i, j, k + dk, 0) -
                           6 * u[b](i, j, k, 0);
      });
}

// What a cell must hold afterwards. Every strategy is checked against this before it is timed.
double expected_laplacian(const StartValues& u, int /*component*/) {
  double sum = 0;
  for (const int side : {-1, 1}) sum += u(side, 0, 0) + u(0, side, 0) + u(0, 0, side);
  return sum - 6 * u(0, 0, 0);
}

WorkloadRecipe read_laplacian(Options& /*options*/) {
  return lambda_recipe({/*ghosts=*/1, /*components=*/1, laplacian_step, expected_laplacian});
}

int main(int argc, char** argv) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.workloads.push_back({"laplacian", read_laplacian});
  return run_program(argc, argv, catalogue);
}
