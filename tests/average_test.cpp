#include <fmt/format.h>

#include "miniapp/fields/seed.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

double sum_of_seeds(const Box& box) {
  long double sum = 0;
  for_each_point(box, [&](const Point& cell) { sum += seed(cell[0], cell[1], cell[2], 0); });
  return static_cast<double>(sum);
}

TEST(Average, UnderEveryVariant) {
  const Box box{{-20, -3, 5}, {22, 17, 30}};
  expect_answer(
      run_yaml(yaml_of(random_cut(box, 3, 1)) + "workloads: average\n" + briefly + every_variant),
      "average", sum_of_seeds(box));
}

TEST(Average, EveryWayToSumPartsOfOddSizes) {
  std::string workloads = "workloads:\n  - {name: average, method: staged}\n";
  for (const int unroll : {1, 2, 4, 8})
    for (const char* loads : {"scalar", "vector"})
      workloads += fmt::format("  - {{name: average, unroll: {}, loads: {}}}\n", unroll, loads);
  expect_answer(run_yaml("layout: {parts: {sizes: [1, 2, 3, 22501, 70001, 17, 7475]}}\n"
                         "strategies: [graph, fused]\n" +
                         workloads + briefly),
                "average", sum_of_seeds(box_of_size({100'000, 1, 1})));
}

}  // namespace
}  // namespace partita::test
