// Kernels whose calls touch the same memory, which a vectorised loop would get wrong.
#include <Kokkos_ScatterView.hpp>
#include <numeric>

#include "tests/library/support.hpp"

namespace partita::library_test {

namespace {

constexpr int row = 64;
const Boxes rows_of_cells{box_of_size({row, 4, 4})};
constexpr int all_cells = row * 4 * 4;

// Runs of five cells share a bin, so they meet in one vector of any width.
Kokkos::View<int*> bins_of_cells() {
  std::vector<int> bins(all_cells);
  for (int n = 0; n < all_cells; ++n) bins[n] = n / 5 % 4;
  return detail::copy_to(Exec(), "bins", bins);
}

double total_of(const Kokkos::View<double*>& counts) {
  const auto host = on_host(counts);
  return std::accumulate(host.data(), host.data() + host.size(), 0.0);
}

}  // namespace

struct CountInScatterView {
  Kokkos::View<int*> bins;
  Kokkos::Experimental::ScatterView<double*> counts;

  KOKKOS_FUNCTION void operator()(int /*b*/, int i, int j, int k) const {
    counts.access()(bins(i + row * (j + 4 * k))) += 1;
  }
};

// It needs no scatter instruction, so a CPU without AVX-512 would vectorise it too.
struct AddToTwoNeighbours {
  Kokkos::View<double*> counts;
  int apart;

  KOKKOS_FUNCTION void operator()(int /*b*/, int i, int /*j*/, int /*k*/) const {
    const double one = 1;
    Kokkos::atomic_add(&counts(i), one);
    Kokkos::atomic_add(&counts(i + apart), one);
  }
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, double& calls) const {
    (*this)(b, i, j, k);
    calls += 1;
  }
};

// A ScatterView gives each host thread a copy, which it adds to without atomics.
struct ScatterToTwoNeighbours {
  Kokkos::Experimental::ScatterView<double*> counts;
  int apart;

  KOKKOS_FUNCTION void operator()(int /*b*/, int i, int /*j*/, int /*k*/) const {
    const auto own = counts.access();
    own(i) += 1;
    own(i + apart) += 1;
  }
};

TEST(Dependent, AScatterViewLosesNoUpdate) {
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), rows_of_cells, strategy);
    Kokkos::View<double*> counts("counts", row + 1);
    Kokkos::Experimental::ScatterView<double*> scatter(counts);
    parallel_for("count", plan, CountInScatterView{bins_of_cells(), scatter});
    parallel_for("count", plan, ScatterToTwoNeighbours{scatter, 1});
    Kokkos::Experimental::contribute(counts, scatter);
    EXPECT_EQ(total_of(counts), 3 * all_cells) << strategy;
  }
}

TEST(Dependent, AnAtomicLosesNoUpdateInALoopOrAReduction) {
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), rows_of_cells, strategy);
    const AddToTwoNeighbours add{Kokkos::View<double*>("counts", row + 1), 1};
    double calls = 0;
    parallel_for("add", plan, add);
    parallel_reduce("add", plan, add, calls);
    parallel_reduce_by_box("add", plan, add, Kokkos::View<double*>("calls", 1));
    EXPECT_EQ(calls, all_cells);
    EXPECT_EQ(total_of(add.counts), 3 * 2 * all_cells) << strategy;
  }
}

struct AddComponentNumber {
  Kokkos::View<double*> values;

  KOKKOS_FUNCTION void operator()(int /*b*/, int i, int j, int k, int c) const {
    values(i + row * (j + 4 * k) + c * all_cells) += c;
  }
  KOKKOS_FUNCTION void operator()(int /*b*/, int i, int j, int k, int c, double& sum) const {
    sum += values(i + row * (j + 4 * k) + c * all_cells);
  }
};

TEST(Independent, WrapsAKernelInsideOrOutsideEachComponent) {
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), rows_of_cells, strategy);
    const AddComponentNumber add{Kokkos::View<double*>("values", 3 * all_cells)};
    parallel_for("add", plan, independent(each_component(3, add)));
    parallel_for("add", plan, each_component(3, independent(add)));
    double sum = 0;
    parallel_reduce("sum", plan, independent(each_component(3, add)), sum);
    EXPECT_EQ(sum, 2 * (1 + 2) * all_cells) << strategy;
  }
}

}  // namespace partita::library_test
