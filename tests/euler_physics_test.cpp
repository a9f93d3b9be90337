// Runs the workload's own steps from other starts, whose outcome is known.
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/euler/physics.hpp"
#include "miniapp/workloads/euler/steps.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using euler::State;

class Gas {
 public:
  // start(cell) is a primitive state.
  Gas(const Layout& layout, std::array<bool, 3> periodic, KernelKind kernel,
      const std::function<State(const Point&)>& start)
      : mesh_(layout, {{{euler::ghosts, euler::ghosts, euler::ghosts}, periodic}},
              Mesh::Purpose::running),
        fields_(mesh_, true),
        program_(kernel == KernelKind::lambda ? euler::lambda_step(mesh_, fields_)
                                              : euler::chained_step(mesh_, fields_)) {
    std::vector<double> values(fields_.conserved.values.size());
    for (int b = 0; b < layout.size(); ++b)
      for_each_point(mesh_.frames()[b], [&](const Point& cell) {
        const State u = euler::conserved(start(cell));
        for (int c = 0; c < euler::components; ++c) values[place(b, cell, c)] = u[c];
      });
    for (const Field<double>& field : {fields_.conserved, fields_.midway})
      Kokkos::deep_copy(field.values, HostSpan<double>(values.data(), values.size()));
  }

  // Returns the time reached.
  double run_until(double end) {
    double time = 0;
    for_each_strategy("strategies: [fused]\npolicies: range", mesh_.layout(), program_,
                      [&](const std::string& /*name*/, const RunSteps& run) {
                        for (double dt = 0; time < end; time += dt) {
                          run(1);
                          Kokkos::deep_copy(dt, fields_.dt.value);
                        }
                      });
    return time;
  }

  // visit(cell, its conserved state)
  void for_each(const std::function<void(const Point&, const State&)>& visit) const {
    const std::vector<double> values = download(fields_.conserved.values);
    for (int b = 0; b < mesh_.layout().size(); ++b)
      for_each_point(mesh_.layout()[b].box, [&](const Point& cell) {
        State u;
        for (int c = 0; c < euler::components; ++c) u.q[c] = values[place(b, cell, c)];
        visit(cell, u);
      });
  }

  State totals() const {
    State sum{};
    for_each([&](const Point& /*cell*/, const State& u) { sum = sum + u; });
    return sum;
  }

 private:
  std::int64_t place(int b, const Point& cell, int c) const {
    const Box& frame = mesh_.frames()[b];
    return fields_.conserved.storage->blocks[b].start + c * frame.cells() + offset_in(frame, cell);
  }

  Mesh mesh_;
  euler::Fields fields_;
  Program program_;
};

State rough_state(const Point& cell) {
  const auto at = [&](int c) { return seed(cell[0], cell[1], cell[2], c); };
  return {{at(0), at(1) - 1.2, at(2) - 1.5, at(3) - 1.7, at(4)}};
}

class EulerPhysics : public testing::TestWithParam<KernelKind> {};

INSTANTIATE_TEST_SUITE_P(Kernels, EulerPhysics,
                         testing::Values(KernelKind::lambda, KernelKind::tuned),
                         [](const auto& kernel) { return name_of(kernel.param); });

TEST_P(EulerPhysics, APeriodicLevelKeepsItsMassMomentumAndEnergy) {
  Gas gas(random_cut(box_of_size({13, 9, 7}), 3, 5), {true, true, true}, GetParam(), rough_state);
  const State before = gas.totals();
  gas.run_until(3);
  double largest_change = 0;
  gas.for_each([&](const Point& cell, const State& u) {
    largest_change = std::max(largest_change, std::abs(u[0] - rough_state(cell)[0]));
  });
  EXPECT_GT(largest_change, 0.3);
  const State after = gas.totals();
  for (int c = 0; c < euler::components; ++c) EXPECT_NEAR(after[c], before[c], 1e-10) << c;
}

// The exact primitive state at x / t, with the velocity along the tube first. The star region's
// values are those of Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, table 4.3.
State sod_solution(double speed) {
  constexpr double velocity = 0.92745;
  constexpr double pressure = 0.30313;
  constexpr double left_density = 0.42632;
  constexpr double right_density = 0.26557;
  const double sound = std::sqrt(1.4);
  if (speed < -sound) return {{1, 0, 0, 0, 1}};
  if (speed < velocity - std::sqrt(1.4 * pressure / left_density)) {
    const double v = (sound + speed) / 1.2;
    const double share = 1 - 0.2 * v / sound;
    return {{std::pow(share, 5), v, 0, 0, std::pow(share, 7)}};
  }
  if (speed < velocity) return {{left_density, velocity, 0, 0, pressure}};
  if (speed < velocity * right_density / (right_density - 0.125))
    return {{right_density, velocity, 0, 0, pressure}};
  return {{0.125, 0, 0, 0, 0.1}};
}

TEST_P(EulerPhysics, SodsTubeAlongEachAxis) {
  constexpr int length = 400;
  for (int axis = 0; axis < 3; ++axis) {
    Point sides{1, 1, 1};
    sides[axis] = length;
    std::array periodic{true, true, true};
    periodic[axis] = false;
    Gas gas(even_grid(sides, axis + 1, {50, 50, 50}, {}), periodic, GetParam(),
            [&](const Point& cell) { return sod_solution(cell[axis] < length / 2 ? -9 : 9); });
    const double time = gas.run_until(0.2 * length);
    double mean_error = 0;
    gas.for_each([&](const Point& cell, const State& u) {
      const double speed = (static_cast<double>(cell[axis]) + 0.5 - 0.5 * length) / time;
      const State w = euler::primitive(u);
      const State exact = sod_solution(speed);
      const double error = std::max(
          {std::abs(w[0] - exact[0]), std::abs(w[1 + axis] - exact[1]), std::abs(w[4] - exact[4])});
      const bool on_plateau = (speed > 0.25 && speed < 0.7) || (speed > 1.15 && speed < 1.6);
      EXPECT_LT(error, on_plateau ? 1e-3 : 1) << "axis " << axis << ", x / t = " << speed;
      mean_error += error / length;
    });
    EXPECT_LT(mean_error, 5e-3) << "axis " << axis;
  }
}

TEST_P(EulerPhysics, ASmoothWaveConvergesAtSecondOrder) {
  const auto mean_error = [](int side) {
    const auto wave = [side](const Point& cell, double time) {
      const double phase = (static_cast<double>(cell[0] + cell[1]) - 1.5 * time) / side;
      return State{{1 + 0.2 * std::sin(2 * M_PI * phase), 1, 0.5, 0, 1}};
    };
    Gas gas(even_grid({side, side, 1}, 2, {16, 16, 1}, {}), {true, true, false}, GetParam(),
            [&](const Point& cell) { return wave(cell, 0); });
    const double time = gas.run_until(side / 8.0);
    double sum = 0;
    gas.for_each(
        [&](const Point& cell, const State& u) { sum += std::abs(u[0] - wave(cell, time)[0]); });
    return sum / (side * side);
  };
  EXPECT_NEAR(std::log2(mean_error(32) / mean_error(64)), 2, 0.25);
}

}  // namespace
}  // namespace partita::test
