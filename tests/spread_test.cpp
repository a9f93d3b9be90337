// The spread workload against the formulas in docs/workloads.md, summed over all pairs.
#include <fmt/format.h>

#include <cmath>

#include "miniapp/fields/seed.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

struct Deposits {
  const Layout& layout;
  int width;
  int particles;
  bool clustered;

  double window(double distance) const {
    return std::pow(std::max(0.0, 1 - std::pow(2 * distance / width, 2)), 2);
  }

  double share(double position, std::int64_t cell) const {
    double all = 0;
    for (int n = -width; n <= width; ++n) all += window(std::floor(position) + n + 0.5 - position);
    return window(static_cast<double>(cell) + 0.5 - position) / all;
  }

  int particles_in(const Point& cell) const {
    const double draw =
        seed(floor_div(cell[0], 8), floor_div(cell[1], 8), floor_div(cell[2], 8), 1);
    return !clustered ? particles : draw < 1.125 ? 8 * particles : 0;
  }

  double weighted_deposit(const Point& home, int n) const {
    const auto draw = [&](int c) { return seed(home[0], home[1], home[2], c); };
    const Box near = grown({home, home}, width / 2, layout.dimensions());
    std::array<std::vector<double>, 3> shares;
    for (int axis = 0; axis < layout.dimensions(); ++axis) {
      const double offset = draw(2 + 4 * n + axis) - 1;
      for (std::int64_t cell = near.lo[axis]; cell <= near.hi[axis]; ++cell)
        shares[axis].push_back(share(offset < 1.0 / 32 ? 0 : offset, cell - home[axis]));
    }
    double sum = 0;
    for (const Partition& partition : layout.partitions()) {
      for_each_point(intersection(near, partition.box), [&](const Point& cell) {
        double deposit = draw(5 + 4 * n);
        for (int axis = 0; axis < layout.dimensions(); ++axis)
          deposit *= shares[axis][cell[axis] - near.lo[axis]];
        sum += deposit * seed(cell[0], cell[1], cell[2], 0);
      });
    }
    return sum;
  }

  void expect_match(const std::string& strategies) const {
    double answer = 0;
    for (const Partition& partition : layout.partitions())
      for_each_point(partition.box, [&](const Point& home) {
        for (int n = 0; n < particles_in(home); ++n) answer += weighted_deposit(home, n);
      });
    const std::string options =
        fmt::format("name: spread, width: {}, particles: {}, distribution: {}", width, particles,
                    clustered ? "clustered" : "uniform");
    SCOPED_TRACE(options);
    const Exit exit =
        run_yaml(yaml_of(layout) + briefly + strategies +
                 fmt::format("workloads: [{{label: in, method: input, {0}}}, {{label: out, {0}}}]",
                             options));
    expect_answer(exit, "in", answer);
    expect_answer(exit, "out", answer);
  }
};

TEST(Spread, EveryWidthOnLayoutsWithHoles) {
  const std::array<Box, 3> domains{
      {{{-4000, 0, 0}, {5000, 0, 0}}, {{-90, -9, 0}, {9, 60, 0}}, {{-9, -2, 3}, {9, 8, 14}}}};
  for (int width = 2; width <= 8; ++width) {
    for (const int dimensions : {1, 2, 3}) {
      const Layout layout = random_cut(domains[dimensions - 1], dimensions, width, 20);
      Deposits{layout, width, width == 3 ? 2 : 1, width == 4 || width == 5}.expect_match(
          "strategies: fused\n");
    }
  }
}

TEST(Spread, UnderEveryVariant) {
  const Layout layout = random_cut({{-4, -4, 0}, {8, 6, 9}}, 3, 2);
  Deposits{layout, 6, 1, false}.expect_match(every_variant);
}

}  // namespace
}  // namespace partita::test
