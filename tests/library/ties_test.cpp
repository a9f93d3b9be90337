// Of equal extrema, every strategy reports the one with the least location.
#include "tests/library/support.hpp"

namespace partita::library_test {

using Extremes = Kokkos::MinMaxLoc<double, int>;
using Highest = Kokkos::MaxLoc<double, int>;
using Lowest = Kokkos::MinLoc<double, int>;

// Each box has a plateau at 1 and a trough at -1, which start where no loop does.
struct FindPlateau {
  KOKKOS_FUNCTION static double height(int i, int j, int k) {
    if (j + 3 * k < 2) return 0;
    return i >= 3 && i <= 8 ? 1 : i >= 13 && i <= 18 ? -1 : 0;
  }
  KOKKOS_FUNCTION static int place(int b, int i, int j, int k) {
    return i + 100 * j + 10'000 * k + 1'000'000 * b;
  }

  double sign = 1;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, Highest::value_type& best) const {
    if (sign * height(i, j, k) <= sign * best.val) return;
    best.val = height(i, j, k);
    best.loc = place(b, i, j, k);
  }
  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, Extremes::value_type& both) const {
    const double here = height(i, j, k);
    if (here > both.max_val) both.max_val = here, both.max_loc = place(b, i, j, k);
    if (here < both.min_val) both.min_val = here, both.min_loc = place(b, i, j, k);
  }
};

const Boxes plateaus(3, box_of_size({32, 40, 9}));

TEST(Ties, GoToTheLeastLocationUnderEveryStrategy) {
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), plateaus, strategy);
    Highest::value_type best;
    parallel_reduce("highest", plan, FindPlateau{}, Highest(best));
    EXPECT_EQ(best.loc, 203) << strategy;
    parallel_reduce("lowest", plan, FindPlateau{-1}, Lowest(best));
    EXPECT_EQ(best.loc, 213) << strategy;
    Extremes::value_type both;
    parallel_reduce("both", plan, FindPlateau{}, Extremes(both));
    EXPECT_EQ(std::pair(both.max_loc, both.min_loc), std::pair(203, 213)) << strategy;
  }
}

TEST(Ties, GoThereByBoxAndInAGraphToo) {
  const Plan plan(Exec(), plateaus);
  const Kokkos::View<Highest::value_type*> by_box("by box", plateaus.size());
  parallel_reduce_by_box<Highest>("highest", plan, FindPlateau{}, by_box);
  for (int b = 0; b < 3; ++b) EXPECT_EQ(on_host(by_box)(b).loc, 1'000'000 * b + 203);

  const Kokkos::View<Highest::value_type, Exec::memory_space> best("best");
  Graph step{Exec()};
  step.parallel_reduce("highest", plan, FindPlateau{},
                       Kokkos::MaxLoc<double, int, Exec::memory_space>(best));
  step.submit();
  EXPECT_EQ(on_host(best)().loc, 203);
}

}  // namespace partita::library_test
