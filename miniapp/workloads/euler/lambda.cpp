// The Euler step as most codes have it: a launch for each kernel.
#include "miniapp/workloads/euler/kernels.hpp"
#include "miniapp/workloads/euler/steps.hpp"

namespace partita::euler {
namespace {

void find_time_step(Step& step, const Fields& fields) {
  const auto w = fields.primitives.read_only;
  const CellSize* const sizes = fields.cell_sizes.data();
  step.parallel_reduce<Kokkos::Min>(
      "dt", Over::cells(), independent(KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
        least = lesser(least, time_step(load(w[b], i, j, k), sizes[b]));
      }),
      fields.dt);
}

template <int Axis>
void find_fluxes(Step& step, const char* name, const Fields& fields) {
  if (Axis >= step.mesh().layout().dimensions()) return;
  const Field<double>& fluxes = fields.fluxes[Axis];
  const FindFluxes<Axis, ReadStates, States> kernel{fields.primitives.read_only, fluxes.pack};
  step.parallel_for(name, Over::faces(Axis), independent(kernel));
}

void update(Step& step, const Fields& fields, double kept, const Field<double>& from,
            const Field<double>& to) {
  std::vector<ReadStates> fluxes;
  fluxes.reserve(fields.fluxes.size());
  for (const Field<double>& along_axis : fields.fluxes) fluxes.push_back(along_axis.read_only);
  const auto kernel =
      update_of(fields, from, to.pack, fluxes, step.mesh().layout().dimensions(), kept);
  step.parallel_for("update", Over::cells(), independent(each_component(components, kernel)));
  for (int axis = 0; axis < step.mesh().layout().dimensions(); ++axis)
    step.add_fluxes(fields.flux_sums, axis, fields.fluxes[axis],
                    weights_of(step.mesh(), fields, kept, axis), fields.dt);
  step.reflux(fields.flux_sums, to);
}

}  // namespace

Program lambda_step(Mesh& mesh, const Fields& fields) {
  Step step(mesh, KernelKind::lambda);
  for (const bool is_first_stage : {true, false}) {
    const Field<double>& from = is_first_stage ? fields.conserved : fields.midway;
    const Field<double>& to = is_first_stage ? fields.midway : fields.conserved;
    step.fill(from);
    step.parallel_for("primitives", Over::grown(mesh.rules().widest()),
                      independent(FindPrimitives{from.read_only, fields.primitives.pack}));
    if (is_first_stage) find_time_step(step, fields);
    find_fluxes<0>(step, "flux-x", fields);
    find_fluxes<1>(step, "flux-y", fields);
    find_fluxes<2>(step, "flux-z", fields);
    update(step, fields, is_first_stage ? 0 : 0.5, from, to);
    step.average_down(to);
  }
  return std::move(step).finish();
}

}  // namespace partita::euler
