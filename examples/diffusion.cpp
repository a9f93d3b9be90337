// Limited fourth-order diffusion as one chain of five kernels. See docs/chains.md.
#include <iostream>
#include <partita/partita.hpp>

using partita::compute, partita::Over, partita::Temporary, partita::Tile;
using View = Kokkos::View<double***, Kokkos::LayoutLeft>;

KOKKOS_INLINE_FUNCTION double limited(double flux, double slope) {
  return flux * slope > 0 ? 0 : flux;
}

void diffuse(const partita::Plan& plan, const partita::Pack<View>& u,
             const partita::Pack<View>& v) {
  const Temporary<double> lap("lap", 1,
                              Over::grown(1));  // a label, the components, and the indices
  const Temporary<double> fx("fx", 1, Over::faces(0)), fy("fy", 1, Over::faces(1)),
      fz("fz", 1, Over::faces(2));
  const auto next = v.as_output();

  const auto step = partita::chain(
      compute(
          lap,
          KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
            lap[b](i, j, k) = 6 * u[b](i, j, k) - u[b](i - 1, j, k) - u[b](i + 1, j, k) -
                              u[b](i, j - 1, k) - u[b](i, j + 1, k) - u[b](i, j, k - 1) -
                              u[b](i, j, k + 1);
          }),
      compute(
          fx,
          KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
            fx[b](i, j, k) =
                limited(lap[b](i, j, k) - lap[b](i - 1, j, k), u[b](i, j, k) - u[b](i - 1, j, k));
          }),
      compute(
          fy,
          KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
            fy[b](i, j, k) =
                limited(lap[b](i, j, k) - lap[b](i, j - 1, k), u[b](i, j, k) - u[b](i, j - 1, k));
          }),
      compute(
          fz,
          KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
            fz[b](i, j, k) =
                limited(lap[b](i, j, k) - lap[b](i, j, k - 1), u[b](i, j, k) - u[b](i, j, k - 1));
          }),
      partita::independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
        next[b](i, j, k) =
            u[b](i, j, k) - 0.01 * (fx[b](i + 1, j, k) - fx[b](i, j, k) + fy[b](i, j + 1, k) -
                                    fy[b](i, j, k) + fz[b](i, j, k + 1) - fz[b](i, j, k));
      }));

  partita::parallel_for("diffuse", plan, step);
  std::cout << partita::compare("diffuse", plan, step);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::DefaultExecutionSpace exec;
  std::vector<partita::Box> boxes(128, {{2, 2, 2}, {33, 33, 33}});  // each inside two ghost cells
  std::vector<View> us, vs;
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    us.emplace_back("u", 36, 36, 36);
    vs.emplace_back("v", 36, 36, 36);
  }
  const partita::Plan plan(exec, boxes);
  const auto u = partita::pack(exec, us);
  partita::parallel_for(
      "start", plan.grown(2),
      KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k) = (b + i * j * k) % 7; });
  diffuse(plan, u, partita::pack(exec, vs));
}
