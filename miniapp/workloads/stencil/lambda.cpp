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

// Returns use(kernel_of), where kernel_of(u, v) is the kernel that these options need.
template <class Use>
std::shared_ptr<Phase> with_kernel(const StencilOptions& options, int dimensions, const Use& use) {
  const int dj = dimensions > 1 ? 1 : 0;
  const int dk = dimensions > 2 ? 1 : 0;
  const int radius = options.radius();
  if (options.components == 1 && radius == 1 && options.multiply_adds == 0)
    return use([&](auto u, auto v) {
      return independent(SevenPoints<decltype(u), decltype(v)>{u, v, dj, dk});
    });
  return use([&](auto u, auto v) {
    const AnyStencil<decltype(u), decltype(v)> kernel{
        u, v, dj, dk, radius, 1.0 / (8 * radius), options.multiply_adds};
    return independent(each_component(options.components, kernel));
  });
}

std::shared_ptr<Phase> launch_phase(const Mesh& mesh, const StencilOptions& options,
                                    const StencilFields& fields, const std::vector<int>& boxes) {
  std::vector<Box> cells;
  cells.reserve(boxes.size());
  for (const int b : boxes)
    cells.push_back(shifted(mesh.layout()[b].box, negated(mesh.frames()[b].lo)));
  const auto even = pack_of<double>(fields[0], boxes);
  const auto odd = pack_of<double>(fields[1], boxes);
  return with_kernel(options, mesh.layout().dimensions(), [&](const auto& kernel_of) {
    return lambda_phase("stencil update", cells, kernel_of(even, odd.as_output()),
                        kernel_of(odd, even.as_output()));
  });
}

std::shared_ptr<Phase> gather_phase(Mesh& mesh, const StencilOptions& options,
                                    const StencilFields& fields) {
  const Halo& halo = mesh.halo(/*corners=*/false);
  const Temporary<double> near("near", options.components, Over::grown(options.radius()));
  return with_kernel(options, mesh.layout().dimensions(), [&](const auto& kernel_of) {
    const auto step = [&](const Field<double>& u, const Field<double>& v) {
      return chain(halo.gather(u.pack, near), kernel_of(near, v.pack.as_output()));
    };
    return chain_phase("stencil update", KernelKind::lambda, halo.cells(),
                       mesh.layout().dimensions(), step(fields[0], fields[1]),
                       step(fields[1], fields[0]));
  });
}

}  // namespace

StencilUpdate lambda_update(Mesh& mesh, const StencilOptions& options,
                            const StencilFields& fields) {
  StencilUpdate update = update_of(KernelKind::lambda, fields);
  update.make_phase = [&](const std::vector<int>& boxes) {
    return options.ghost_cells ? launch_phase(mesh, options, fields, boxes)
                               : gather_phase(mesh, options, fields);
  };
  return update;
}

}  // namespace partita
