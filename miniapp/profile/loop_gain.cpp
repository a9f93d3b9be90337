#include "miniapp/profile/loop_gain.hpp"

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/machine.hpp"
#include "partita/benchmarking.hpp"
#include "partita/pack.hpp"
#include "partita/parallel_for.hpp"

namespace partita::profile {

double measure_loop_gain(double launch_seconds) {
  using Field = Kokkos::View<double****, Kokkos::LayoutRight>;
  constexpr int boxes = 256;
  constexpr int side = 16;
  const Space& space = main_instance().space;
  const auto u = pack(space, Field("partita::u", boxes, side + 2, side + 2, side + 2));
  const auto v = pack(space, Field("partita::v", boxes, side + 2, side + 2, side + 2));
  const auto update = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    v[b](k, j, i) =
        0.25 * u[b](k, j, i) + 0.125 * (u[b](k, j, i - 1) + u[b](k, j, i + 1) + u[b](k, j - 1, i) +
                                        u[b](k, j + 1, i) + u[b](k - 1, j, i) + u[b](k + 1, j, i));
  };
  const auto seconds_under = [&](const Plan& plan) {
    const Stopwatch stopwatch;
    partita::parallel_for("partita::loop gain", plan, independent(update));
    fence_all();
    return stopwatch.seconds();
  };

  const Plan fused(space, std::vector<Box>(boxes, {{1, 1, 1}, {side, side, side}}));
  const Plan separate = fused.with_strategy("separate/mdrange");
  std::vector<double> gains(15);
  for (double& gain : gains)
    gain = (seconds_under(separate) - boxes * launch_seconds) / seconds_under(fused);
  return std::max(1.0, median_of(gains));
}

}  // namespace partita::profile
