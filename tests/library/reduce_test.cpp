#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

// Different for nearly every index, with a sum that depends on the order of its terms.
KOKKOS_INLINE_FUNCTION double value_at(int b, int i, int j, int k) {
  const unsigned hash = b * 2654435761U + i * 73856093U + j * 19349663U + k * 83492791U;
  return 1 + (hash ^ hash >> 13) / 4294967311.0;
}

template <class Visit>
void for_each_index(const Boxes& boxes, const Visit& visit) {
  for (int b = 0; b < static_cast<int>(boxes.size()); ++b)
    for_each_point(boxes[b], [&](const Point& at) { visit(b, value_at(b, at[0], at[1], at[2])); });
}

double sum_of(const Boxes& boxes) {
  long double sum = 0;
  for_each_index(boxes, [&](int /*b*/, double value) { sum += value; });
  return static_cast<double>(sum);
}

struct AddValues {
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, double& sum) const {
    sum += value_at(b, i, j, k);
  }
};

using MinLoc = Kokkos::MinLoc<double, int>;

struct FindLeast {
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, MinLoc::value_type& least) const {
    if (value_at(b, i, j, k) >= least.val) return;
    least.val = value_at(b, i, j, k);
    least.loc = b;
  }
};

struct CountAndRaise {
  template <class Box>
  KOKKOS_FUNCTION void operator()(Box b, int i, int j, int k, int c, std::int64_t& count,
                                  float& most) const {
    count += c;
    if (const auto value = static_cast<float>(value_at(b, i, j, k)); value > most) most = value;
  }
};

// All values are equal, so that only the rule for ties decides.
struct AddAndTie {
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, double& sum,
                                  MinLoc::value_type& least) const {
    sum += value_at(b, i, j, k);
    if (least.val > 1) least.val = 1, least.loc = -b;
  }
};

TEST(Reduce, SeveralResultsComeFromOnePass) {
  const Boxes boxes = ragged_boxes(2);
  int last_box = 0;
  for_each_index(boxes, [&](int b, double /*value*/) { last_box = b; });
  for (const std::string& strategy : every_strategy()) {
    const Kokkos::View<double> sum("sum");
    MinLoc::value_type least;
    parallel_reduce("both", Plan(Exec(), boxes, strategy), AddAndTie{}, sum, MinLoc(least));
    EXPECT_NEAR(on_host(sum)(), sum_of(boxes), 1e-12 * sum_of(boxes)) << strategy;
    EXPECT_EQ(least.loc, -last_box) << strategy;
  }
}

TEST(Reduce, SeveralResultsComeFromAChainsMarkedLastKernel) {
  const Boxes boxes = ragged_boxes(3);
  std::int64_t cells = 0, count = -1;
  float largest = 0, most = -1;
  for_each_index(boxes, [&](int /*b*/, double value) {
    ++cells;
    largest = std::max(largest, static_cast<float>(value));
  });
  parallel_reduce("both", Plan(Exec(), boxes),
                  chain(independent(each_component(3, CountAndRaise{}))), count,
                  Kokkos::Max<float>(most));
  EXPECT_EQ(count, (0 + 1 + 2) * cells);
  EXPECT_EQ(most, largest);
}

TEST(Reduce, ASumIntoAScalarOrAViewIsTheSameInEveryRun) {
  const Boxes boxes = ragged_boxes(1);
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), boxes, strategy);
    double sum = -1;
    parallel_reduce("sum", plan, AddValues{}, sum);
    EXPECT_NEAR(sum, sum_of(boxes), 1e-12 * sum) << strategy;
    const Kokkos::View<double> again("again");
    for (int run = 0; run < 10; ++run) {
      parallel_reduce("sum", plan, AddValues{}, again);
      ASSERT_EQ(on_host(again)(), sum) << strategy;
    }
  }
}

TEST(Reduce, MoreLaunchesThanThereIsRoomForPartialResults) {
  const Boxes boxes(5000, box_of_size({2, 1, 3}));
  double sum = -1;
  parallel_reduce("sum", Plan(Exec(), boxes, "separate/range"), AddValues{}, sum);
  EXPECT_NEAR(sum, sum_of(boxes), 1e-12 * sum);
}

TEST(Reduce, MinLocFindsTheBox) {
  const Boxes boxes = ragged_boxes(2);
  std::pair<double, int> expected{9, -1};
  for_each_index(boxes, [&](int b, double value) { expected = std::min(expected, {value, b}); });
  for (const std::string& strategy : every_strategy()) {
    MinLoc::value_type least;
    parallel_reduce("least", Plan(Exec(), boxes, strategy), FindLeast{}, MinLoc(least));
    EXPECT_EQ(std::pair(least.val, least.loc), expected) << strategy;
  }
}

// A user's own, with state: the most of all values below a limit.
struct MaxBelow {
  using reducer = MaxBelow;
  using value_type = double;
  using result_view_type = Kokkos::View<double, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  double* result;
  double limit;

  KOKKOS_FUNCTION void init(double& value) const { value = -limit; }
  KOKKOS_FUNCTION void join(volatile double& to, const volatile double& from) const {
    if (from > to && from < limit) to = static_cast<double>(from);
  }
  KOKKOS_FUNCTION void join(double& to, const double& from) const {
    if (from > to && from < limit) to = from;
  }
  [[maybe_unused]] KOKKOS_FUNCTION double& reference() const { return *result; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result); }
};

struct JoinComponents {
  MaxBelow reducer;
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, int c, double& most) const {
    reducer.join(most, value_at(b, i, j, k) + c);
  }
};

TEST(Reduce, ACustomReducerOverComponents) {
  const Boxes boxes = ragged_boxes(3);
  double expected = 0;
  for_each_index(boxes, [&](int /*b*/, double value) {
    if (value + 2 < 3.5) expected = std::max(expected, value + 2);
  });
  for (const std::string& strategy : every_strategy()) {
    double most = 0;
    const MaxBelow reducer{&most, 3.5};
    const auto kernel = each_component(4, JoinComponents{reducer});
    parallel_reduce("most", Plan(Exec(), boxes, strategy), kernel, reducer);
    EXPECT_EQ(most, expected) << strategy;
    for (const Boxes& none : {Boxes{}, Boxes{{{1, 0, 0}, {0, 0, 0}}}}) {
      most = 0;
      parallel_reduce("most", Plan(Exec(), none, strategy), kernel, reducer);
      EXPECT_EQ(most, -3.5) << strategy << " with no cells";
    }
  }
}

struct RootOfSum : Kokkos::Sum<double, Exec::memory_space> {
  using reducer = RootOfSum;
  using Sum::Sum;

  KOKKOS_FUNCTION void final(double& value) const { value = sqrt(value); }
};

TEST(Reduce, AReducersFinalAppliesOnceInEveryForm) {
  const Boxes boxes{box_of_size({40, 30, 20}), box_of_size({3, 2, 1})};
  const Kokkos::View<double> root("root");
  for (const char* strategy : {"fused", "separate"}) {
    parallel_reduce("root", Plan(Exec(), boxes, strategy), AddValues{}, RootOfSum(root));
    EXPECT_NEAR(on_host(root)(), std::sqrt(sum_of(boxes)), 1e-10) << strategy;
  }
  const Plan plan(Exec(), boxes);
  Graph graph{Exec()};
  graph.parallel_reduce("root", plan, AddValues{}, RootOfSum(root));
  Kokkos::deep_copy(root, 0);
  graph.submit();
  EXPECT_NEAR(on_host(root)(), std::sqrt(sum_of(boxes)), 1e-10);

  const Kokkos::View<double*> roots("roots", 2);
  parallel_reduce_by_box<RootOfSum>("roots", plan, AddValues{}, roots);
  EXPECT_NEAR(on_host(roots)(0), std::sqrt(sum_of({boxes[0]})), 1e-10);
  EXPECT_NEAR(on_host(roots)(1), std::sqrt(sum_of(boxes) - sum_of({boxes[0]})), 1e-9);
}

struct Raise {
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, double& most) const {
    if (value_at(b, i, j, k) > most) most = value_at(b, i, j, k);
  }
};

TEST(Reduce, OneResultForEachBox) {
  Boxes boxes = ragged_boxes(4);
  boxes.insert(boxes.begin() + 3, {box_of_size({70, 60, 50}), box_of_size({100'000, 1, 1})});
  std::vector<double> expected_sums(boxes.size());
  std::vector<double> expected_most(boxes.size(), std::numeric_limits<double>::lowest());
  for_each_index(boxes, [&](int b, double value) {
    expected_sums[b] += value;
    expected_most[b] = std::max(expected_most[b], value);
  });
  for (const char* strategy : {"fused", "separate"}) {
    const Plan plan(Exec(), boxes, strategy);
    const Kokkos::View<double*> sums("sums", boxes.size());
    const Kokkos::View<double*> most("most", boxes.size());
    Kokkos::deep_copy(sums, -1);
    parallel_reduce_by_box("sums", plan, AddValues{}, sums);
    parallel_reduce_by_box<Kokkos::Max<double>>("most", plan, Raise{}, most);
    const auto found_sums = on_host(sums);
    const auto found_most = on_host(most);
    for (std::size_t b = 0; b < boxes.size(); ++b) {
      EXPECT_NEAR(found_sums(b), expected_sums[b], 1e-12 * expected_sums[b]) << b;
      // The identity of an empty box is the lowest double, or in later versions minus infinity.
      EXPECT_EQ(std::max(found_most(b), std::numeric_limits<double>::lowest()), expected_most[b])
          << b;
    }
  }
  EXPECT_THAT(
      [&] {
        parallel_reduce_by_box("sums", Plan(Exec(), {{}}), AddValues{},
                               Kokkos::View<double*>("two", 2));
      },
      throws<std::invalid_argument>("1 boxes, but the View has 2"));
}

}  // namespace
}  // namespace partita::library_test
