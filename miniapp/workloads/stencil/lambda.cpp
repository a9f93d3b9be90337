// The update as a user would write it: a lambda over Views with ghost cells.
#include "miniapp/fields/views.hpp"
#include "miniapp/program/lambda_phase.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"

namespace partita {

void add_lambda_update(Program& program, const StencilBuffers& buffers,
                       const std::vector<int>& partitions) {
  const int components = buffers.options.components;
  const int radius = buffers.options.halo.widest();
  const int multiply_adds = buffers.options.multiply_adds;
  // Along an axis that the layout lacks, the "neighbours" are the cell itself, and cancel out.
  const int dj = buffers.layout().dimensions() > 1 ? 1 : 0;
  const int dk = buffers.layout().dimensions() > 2 ? 1 : 0;

  LambdaPhase& phase =
      add_lambda_phase(program, "stencil update", local_boxes(buffers.storage, partitions));
  for (const int parity : {0, 1}) {
    const auto u = pack_field(buffers.fields[parity], buffers.storage, partitions, components);
    const auto v = pack_field(buffers.fields[1 - parity], buffers.storage, partitions, components);

    if (components == 1 && radius == 1 && multiply_adds == 0) {
      phase.add_kernel(independent(KOKKOS_LAMBDA(int b, int i, int j, int k) {
        v[b](i, j, k) = 0.25 * u[b](i, j, k) +
                        0.125 * (u[b](i - 1, j, k) + u[b](i + 1, j, k) + u[b](i, j - dj, k) +
                                 u[b](i, j + dj, k) + u[b](i, j, k - dk) + u[b](i, j, k + dk));
      }));
      continue;
    }

    const double weight = 1.0 / (8 * radius);
    const auto any_stencil = KOKKOS_LAMBDA(int b, int i, int j, int k, int c) {
      const auto from = u[b * components + c];
      double sum = 0;
      for (int n = 1; n <= radius; ++n)
        sum += from(i - n, j, k) + from(i + n, j, k) + from(i, j - n * dj, k) +
               from(i, j + n * dj, k) + from(i, j, k - n * dk) + from(i, j, k + n * dk);
      double value = 0.25 * from(i, j, k) + weight * sum;
      for (int pass = 0; pass < multiply_adds; ++pass) value = relax(value);
      v[b * components + c](i, j, k) = value;
    };
    phase.add_kernel(independent(each_component(components, any_stencil)));
  }
}

}  // namespace partita
