// The stencil as a sparse matrix, applied by Kokkos Kernels.
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/fields/seed.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

#if PARTITA_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <numeric>

namespace partita::test {
namespace {

TEST(Stencil, MatchesASparseMatrixProduct) {
  const Layout layout = random_cut({{-9, -7, 2}, {14, 12, 19}}, 3, 11, 25);
  std::map<Point, int> numbers;
  for (const Partition& partition : layout.partitions())
    for_each_point(partition.box,
                   [&](const Point& cell) { numbers.emplace(cell, numbers.size()); });
  const auto size = static_cast<int>(numbers.size());

  std::vector<double> start;
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<double> weights;
  for (const Partition& partition : layout.partitions()) {
    for_each_point(partition.box, [&](const Point& cell) {
      start.push_back(seed(cell[0], cell[1], cell[2], 0));
      for_each_point(grown({cell, cell}, 1, 3), [&](const Point& other) {
        const auto distance = std::abs(other[0] - cell[0]) + std::abs(other[1] - cell[1]) +
                              std::abs(other[2] - cell[2]);
        if (distance > 1 || numbers.count(other) == 0) return;
        columns.push_back(numbers[other]);
        weights.push_back(distance == 0 ? 1 - 6.0 / 8 : 1.0 / 8);
      });
      row_starts.push_back(static_cast<int>(columns.size()));
    });
  }
  const KokkosSparse::CrsMatrix<double, int, Space::device_type, void, int> matrix(
      "stencil", size, size, static_cast<int>(columns.size()), upload("weights", weights),
      upload("rows", row_starts), upload("columns", columns));

  Array<double> u = upload("u", start);
  Array<double> next("next", size);
  for (int step = 0; step < 3; ++step, std::swap(u, next))
    KokkosSparse::spmv("N", 1.0, matrix, u, 0.0, next);
  const double expected = std::inner_product(start.begin(), start.end(), download(u).begin(), 0.0);
  expect_answer(
      run_yaml(yaml_of(layout) + "workloads: [stencil, {name: stencil, halo: direct}]\n" + briefly),
      "stencil", expected);
}

}  // namespace
}  // namespace partita::test

#endif
