// The Euler step with each stage's kernels as a chain, which reads a state and writes the next.
#include "miniapp/workloads/euler/kernels.hpp"
#include "miniapp/workloads/euler/steps.hpp"

namespace partita::euler {
namespace {

using Scratch = Temporary<double>;

void find_time_step_of_state(Step& step, const Fields& fields) {
  const auto u = fields.conserved.read_only;
  const CellSize* const sizes = fields.cell_sizes.data();
  step.parallel_reduce<Kokkos::Min>(
      "dt", Over::cells(), independent(KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
        least = lesser(least, time_step(primitive(load(u[b], i, j, k)), sizes[b]));
      }),
      fields.dt);
}

template <int... Axis>
void add_stage(Step& step, const Fields& fields, double kept, const Field<double>& from,
               const Field<double>& to) {
  constexpr std::integral_constant<int, sizeof...(Axis)> dimensions;
  const Scratch w("primitives", components,
                  Over::grown(ghosts, dimensions > 1 ? ghosts : 0, dimensions > 2 ? ghosts : 0));
  const std::vector f{Scratch("fluxes", components, Over::faces(Axis))...};
  step.gather(
      "stage", from, w, GatherPrimitives{w},
      compute(f[Axis], FindFluxes<Axis, Scratch>{w, f[Axis]})...,
      fields.flux_sums.fluxes.record(Axis, f[Axis], weights_of(step.mesh(), fields, kept, Axis))...,
      independent(update_of(fields, from, to.pack.as_output(), f, dimensions, kept)));
  step.reflux(fields.flux_sums, to);
}

}  // namespace

Program chained_step(Mesh& mesh, const Fields& fields) {
  using AddStage =
      void (*)(Step&, const Fields&, double, const Field<double>&, const Field<double>&);
  constexpr std::array<AddStage, 3> by_dimensions{add_stage<0>, add_stage<0, 1>,
                                                  add_stage<0, 1, 2>};
  const auto add_one_stage = by_dimensions[mesh.layout().dimensions() - 1];
  Step step(mesh, KernelKind::tuned);
  find_time_step_of_state(step, fields);
  add_one_stage(step, fields, 0, fields.conserved, fields.midway);
  step.average_down(fields.midway);
  add_one_stage(step, fields, 0.5, fields.midway, fields.conserved);
  step.average_down(fields.conserved);
  return std::move(step).finish();
}

}  // namespace partita::euler
