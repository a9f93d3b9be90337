#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

// Counts the elements that the pack and the View place differently, or size differently.
template <class SomePack, class View>
struct CountMismatches {
  SomePack pack;
  int b;
  View view;

  template <std::size_t... Axis>
  KOKKOS_FUNCTION bool matches(int n, std::index_sequence<Axis...> /*axes*/) const {
    int index[sizeof...(Axis)];
    for (unsigned axis = 0; axis < sizeof...(Axis); n /= view.extent_int(axis++))
      index[axis] = n % view.extent_int(axis);
    const auto one = Kokkos::subview(pack[b].view(), index[Axis]...);
    return &pack[b](index[Axis]...) == &view(index[Axis]...) &&
           one.data() == &view(index[Axis]...) && pack[b].size() == view.size() &&
           ((pack[b].extent(Axis) == view.extent(Axis)) && ...) &&
           ((pack[b].stride(Axis) == view.stride(Axis)) && ...);
  }

  KOKKOS_FUNCTION void operator()(int n, int& count) const {
    count += matches(n, std::make_index_sequence<static_cast<std::size_t>(View::rank)>()) ? 0 : 1;
  }
};

template <class SomePack, class View>
void expect_like(const SomePack& packed, int b, const View& view) {
  int mismatches = -1;
  Kokkos::parallel_reduce("compare", view.size(), CountMismatches<SomePack, View>{packed, b, view},
                          mismatches);
  EXPECT_EQ(mismatches, 0) << "rank " << static_cast<int>(View::rank) << ", box " << b;
}

template <class Data, class Layout, class... Extent>
void expect_indexed_alike(Extent... extent) {
  using Owner = typename Kokkos::View<Data, Layout>::non_const_type;
  const std::vector<Kokkos::View<Data, Layout>> views{
      Owner("small", extent...), {}, Owner("large", (2 * extent + 1)...)};
  const auto packed = pack(Exec(), views);
  EXPECT_EQ(packed.size(), 3);
  for (const int b : {0, 2}) expect_like(packed, b, views[b]);
}

struct Particle {
  float x, y, z;
};

TEST(Pack, IndexesLikeItsViews) {
  expect_indexed_alike<char*, LayoutLeft>(7);
  expect_indexed_alike<const float**, LayoutRight>(3, 5);
  expect_indexed_alike<double***, LayoutLeft>(3, 5, 2);
  expect_indexed_alike<int***, LayoutRight>(3, 5, 2);
  expect_indexed_alike<Particle****, LayoutLeft>(2, 3, 4, 5);
  expect_indexed_alike<double** [3], LayoutRight>(4, 2);
  expect_indexed_alike<const double*****, LayoutRight>(2, 3, 4, 5, 2);
  expect_indexed_alike<long*****, LayoutLeft>(2, 3, 4, 5, 2);
}

TEST(Pack, TakesSubviewsAndOneArrayForAllBoxes) {
  const Kokkos::View<double*****, LayoutRight> right("right", 3, 2, 4, 5, 6);
  const Kokkos::View<double***, LayoutLeft> left("left", 3, 4, 5);
  const auto all = Kokkos::ALL;
  expect_like(pack(Exec(), right), 2, Kokkos::subview(right, 2, all, all, all, all));
  expect_like(pack(Exec(), left), 1, Kokkos::subview(left, 1, all, all));
  const auto inner = Kokkos::subview(left, std::pair(1, 3), all, std::pair(1, 4));
  expect_like(pack(Exec(), std::vector{inner}), 0, inner);
  expect_like(pack(Exec(), std::vector{left}).as_output(), 0, left);
}

using Field = Kokkos::View<double***>;

TEST(Pack, KeepsItsViewsAliveUntilItsLastCopyGoes) {
  const Field field("field", 2, 2, 2);
  Pack<Field> copy;
  {
    const Pack<Field> first = pack(Exec(), std::vector{field});
    copy = first;
    EXPECT_EQ(field.use_count(), 2);
  }
  EXPECT_EQ(field.use_count(), 2);
  copy = {};
  EXPECT_EQ(field.use_count(), 1);
}

// Takes the pack by value, as a helper in a user's kernel might.
KOKKOS_FUNCTION void add_one(Pack<Field> u, int b, int i, int j, int k) {  // NOLINT(performance-*)
  u(b, i, j, k) += 1;
}

double sum_after_doubling(const std::string& strategy) {
  const Exec exec;
  const Plan plan(exec, {box_of_size({9, 8, 7}), box_of_size({40, 2, 3})}, strategy);
  // Only the pack holds these.
  const auto u = pack(exec, std::vector{Field("first", 9, 8, 7), Field("second", 40, 2, 3)});
  const auto output = u.as_output();
  parallel_for(
      "double", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) {
        add_one(u, b, i, j, k);
        output(b, i, j, k) *= 2 + b;
      });
  double sum = 0;
  parallel_reduce(
      "sum", plan, KOKKOS_LAMBDA(int b, int i, int j, int k, double& s) { s += u[b](i, j, k); },
      sum);
  return sum;
}

TEST(Pack, ServesALambdaUnderEveryStrategy) {
  for (const std::string& strategy : every_strategy())
    EXPECT_EQ(sum_after_doubling(strategy), 2 * 504 + 3 * 240) << strategy;
}

// A kernel's copy that held a reference would keep the View alive here.
TEST(Pack, CopiesInAKernelHoldNoReference) {
  if (detail::on_gpu) GTEST_SKIP() << "a GPU's copies cannot reach the count at all";
  const Field field("field", 1, 1, 1);
  Pack<Field> escaped;
  {
    const Pack<Field> u = pack(Exec(), std::vector{field});
    Kokkos::parallel_for("copy", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 1),
                         [u, &escaped](int) { escaped = u; });
  }
  EXPECT_EQ(escaped.size(), 1);
  EXPECT_EQ(field.use_count(), 1);
}

TEST(Pack, RefusesAViewThatAnIntCannotSpan) {
  const std::vector<Field> views{Field(), Field(static_cast<double*>(nullptr), 2000, 2000, 2000)};
  EXPECT_THAT([&] { pack(Exec(), views); }, throws<std::length_error>("View 1 spans more"));
}

}  // namespace
}  // namespace partita::library_test
