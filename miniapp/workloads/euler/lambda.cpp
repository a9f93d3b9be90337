// The Euler step as a code's author would write it: a kernel for each formula, over packs of Views.
#include "miniapp/workloads/euler/physics.hpp"
#include "miniapp/workloads/euler/steps.hpp"

namespace partita::euler {
namespace {

void find_primitives(Step& step, const Field<double>& state, const Field<double>& primitives) {
  const auto u = state.pack;
  const auto w = primitives.pack;
  step.parallel_for("primitives", Over::ghosts, reading(state).writing(primitives),
                    independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
                      store(primitive(load(u[b], i, j, k)), w[b], i, j, k);
                    }));
}

void find_time_step(Step& step, const Field<double>& primitives, const ReducedValue& dt) {
  const auto w = primitives.pack;
  const int dimensions = step.mesh().layout().dimensions();
  step.parallel_reduce<Kokkos::Min>(
      "dt", Over::cells, reading(primitives),
      independent(KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
        least = lesser(least, time_step(load(w[b], i, j, k), dimensions));
      }),
      dt);
}

void find_fluxes(Step& step, int axis, const Field<double>& primitives,
                 const Field<double>& fluxes) {
  const auto w = primitives.pack;
  const auto f = fluxes.pack;
  const int di = axis == 0 ? 1 : 0;
  const int dj = axis == 1 ? 1 : 0;
  const int dk = axis == 2 ? 1 : 0;
  constexpr std::array names{"flux-x", "flux-y", "flux-z"};
  step.parallel_for(names[axis], faces(axis), reading(primitives).writing(fluxes),
                    independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
                      const State far_below = load(w[b], i - 2 * di, j - 2 * dj, k - 2 * dk, axis);
                      const State below = load(w[b], i - di, j - dj, k - dk, axis);
                      const State above = load(w[b], i, j, k, axis);
                      const State far_above = load(w[b], i + di, j + dj, k + dk, axis);
                      const State left = below + half_slope(far_below, below, above);
                      const State right = above - half_slope(below, above, far_above);
                      store(face_flux(left, right), f[b], i, j, k, axis);
                    }));
}

void update(Step& step, const Fields& fields, double kept, const Field<double>& from,
            const Field<double>& to) {
  const auto first = fields.conserved.pack;
  const auto u = from.pack;
  const auto next = to.pack;
  const auto dt = fields.dt.value;
  // Along an axis that the layout lacks, both faces are the same one, and cancel out.
  const int dj = fields.fluxes.size() > 1 ? 1 : 0;
  const int dk = fields.fluxes.size() > 2 ? 1 : 0;
  const auto fx = fields.fluxes[0].pack;
  const auto fy = fields.fluxes[dj].pack;
  const auto fz = fields.fluxes[2 * dk].pack;

  Accesses uses =
      reading(fields.conserved, from, fields.fluxes[0], fields.fluxes[dj], fields.fluxes[2 * dk]);
  const auto update_one = KOKKOS_LAMBDA(int b, int i, int j, int k, int c) {
    const double net_flux = (fx[b](i, j, k, c) - fx[b](i + 1, j, k, c)) +
                            (fy[b](i, j, k, c) - fy[b](i, j + dj, k, c)) +
                            (fz[b](i, j, k, c) - fz[b](i, j, k + dk, c));
    next[b](i, j, k, c) = advanced(first[b](i, j, k, c), kept, u[b](i, j, k, c), dt() * net_flux);
  };
  step.parallel_for("update", Over::cells, uses.with_value(fields.dt).writing(to),
                    independent(each_component(components, update_one)));
}

}  // namespace

Program lambda_step(Mesh& mesh, const Fields& fields) {
  Step step(mesh, KernelKind::lambda);
  for (const bool is_first_stage : {true, false}) {
    const Field<double>& from = is_first_stage ? fields.conserved : fields.midway;
    const Field<double>& to = is_first_stage ? fields.midway : fields.conserved;
    step.fill(from);
    find_primitives(step, from, fields.primitives);
    if (is_first_stage) find_time_step(step, fields.primitives, fields.dt);
    for (int axis = 0; axis < mesh.layout().dimensions(); ++axis)
      find_fluxes(step, axis, fields.primitives, fields.fluxes[axis]);
    update(step, fields, is_first_stage ? 0 : 0.5, from, to);
    step.average_down(to);
  }
  return std::move(step).finish();
}

}  // namespace partita::euler
