// The update as a user would write it. Under halo: copy it reads Views with ghost cells, and under
// halo: direct it reads the temporary of a gather.
#include "miniapp/workloads/stencil/step.hpp"

namespace partita {
namespace {

// Along an axis that the layout lacks, dj or dk is 0. The "neighbours" there are the cell itself,
// and cancel out.
template <class From, class To>
struct SevenPoints {
  From u;
  To v;
  int dj, dk;

  template <class BoxOrTile>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(BoxOrTile b, int i, int j, int k) const {
    const auto from = u[b];
    v[b](i, j, k, 0) =
        0.25 * from(i, j, k, 0) +
        0.125 * (from(i - 1, j, k, 0) + from(i + 1, j, k, 0) + from(i, j - dj, k, 0) +
                 from(i, j + dj, k, 0) + from(i, j, k - dk, 0) + from(i, j, k + dk, 0));
  }
};

template <class From, class To>
struct AnyStencil {
  From u;
  To v;
  int dj, dk;
  int radius;
  double weight;
  int multiply_adds;

  template <class BoxOrTile>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(BoxOrTile b, int i, int j, int k, int c) const {
    const auto from = u[b];
    double sum = 0;
    for (int n = 1; n <= radius; ++n)
      sum += from(i - n, j, k, c) + from(i + n, j, k, c) + from(i, j - n * dj, k, c) +
             from(i, j + n * dj, k, c) + from(i, j, k - n * dk, c) + from(i, j, k + n * dk, c);
    double value = 0.25 * from(i, j, k, c) + weight * sum;
    for (int pass = 0; pass < multiply_adds; ++pass) value = relax(value);
    v[b](i, j, k, c) = value;
  }
};

// Calls use(kernel_of), where kernel_of(u, v) is the kernel that these options need.
template <class Use>
void with_kernel(const StencilOptions& options, int dimensions, const Use& use) {
  const int dj = dimensions > 1 ? 1 : 0;
  const int dk = dimensions > 2 ? 1 : 0;
  const int radius = options.radius();
  if (options.components == 1 && radius == 1 && options.multiply_adds == 0)
    return use([&](auto u, auto v) {
      return independent(SevenPoints<decltype(u), decltype(v)>{u, v, dj, dk});
    });
  use([&](auto u, auto v) {
    const AnyStencil<decltype(u), decltype(v)> kernel{
        u, v, dj, dk, radius, 1.0 / (8 * radius), options.multiply_adds};
    return independent(each_component(options.components, kernel));
  });
}

Pack<FieldView<double>> pack_of_some(const Field<double>& field, const std::vector<int>& boxes) {
  std::vector<FieldView<double>> views;
  views.reserve(boxes.size());
  for (const int b : boxes) views.push_back(field.arena->views[b]);
  return pack(main_instance().space, views);
}

void add_launch(Program& program, const Mesh& mesh, const StencilOptions& options,
                const StencilFields& fields, const std::vector<int>& boxes) {
  std::vector<Box> cells;
  cells.reserve(boxes.size());
  for (const int b : boxes)
    cells.push_back(shifted(mesh.layout()[b].box, negated(mesh.frames()[b].lo)));
  const auto even = pack_of_some(fields[0], boxes);
  const auto odd = pack_of_some(fields[1], boxes);
  LambdaPhase& phase = add_lambda_phase(program, "stencil update", cells);
  with_kernel(options, mesh.layout().dimensions(), [&](const auto& kernel_of) {
    phase.add_kernel(kernel_of(even, odd.as_output()));
    phase.add_kernel(kernel_of(odd, even.as_output()));
  });
}

void add_gather(Program& program, Mesh& mesh, const StencilOptions& options,
                const StencilFields& fields) {
  const Halo& halo = mesh.halo(/*corners=*/false);
  const Temporary<double> near("near", options.components, Over::grown(options.radius()));
  with_kernel(options, mesh.layout().dimensions(), [&](const auto& kernel_of) {
    const auto step = [&](const Field<double>& u, const Field<double>& v) {
      return chain(halo.gather(u.pack, near), kernel_of(near, v.pack.as_output()));
    };
    add_chain_phase(program, "stencil update", mesh,
                    std::vector{step(fields[0], fields[1]), step(fields[1], fields[0])});
  });
}

}  // namespace

StencilUpdate lambda_update(Mesh& mesh, const StencilOptions& options,
                            const StencilFields& fields) {
  StencilUpdate update = update_of(KernelKind::lambda, fields);
  update.add_phase = [&](Program& program, const std::vector<int>& boxes) {
    if (options.ghost_cells)
      add_launch(program, mesh, options, fields, boxes);
    else
      add_gather(program, mesh, options, fields);
  };
  return update;
}

}  // namespace partita
