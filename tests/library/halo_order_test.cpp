// Which index of a View a halo takes for which axis, and what it makes of axes that a mesh lacks.
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

const Boxes two_squares{{{0, 0, 0}, {3, 3, 0}}, {{4, 0, 0}, {7, 3, 0}}};
const Boxes two_cubes{{{0, 0, 0}, {3, 3, 3}}, {{4, 0, 0}, {7, 3, 3}}};

Layout layout_of(int dimensions, const Boxes& boxes) {
  Layout layout(dimensions);
  for (const Box& box : boxes) layout.add(box, 0, {});
  return layout;
}

// The first holds 1 throughout, and the second 2.
template <class View, class... Extents>
std::vector<View> ones_and_twos(Extents... extents) {
  std::vector<View> views{View("u", extents...), View("u", extents...)};
  Kokkos::deep_copy(views[0], 1);
  Kokkos::deep_copy(views[1], 2);
  return views;
}

using Left3 = Kokkos::View<double***, Kokkos::LayoutLeft>;

TEST(HaloOrder, AStatedOneHoldsForViewsOfTheDefaultLayout) {
  const Halo halo(Exec(), two_cubes, {});
  const auto ijk = ones_and_twos<Kokkos::View<double***>>(6, 6, 6);
  const auto kji = ones_and_twos<Kokkos::View<double***>>(6, 6, 6);
  halo.fill(pack(Exec(), ijk, IndexOrder::ijk), pack(Exec(), kji, IndexOrder::kji));
  EXPECT_EQ(on_host(ijk[0])(5, 2, 2), 2);
  EXPECT_EQ(on_host(ijk[0])(2, 2, 5), 1);
  EXPECT_EQ(on_host(kji[0])(5, 2, 2), 1);
  EXPECT_EQ(on_host(kji[0])(2, 2, 5), 2);
}

TEST(HaloOrder, StridesThatContradictEachOtherNeedAStatedOne) {
  using Strided = Kokkos::View<double***, Kokkos::LayoutStride>;
  const auto left = ones_and_twos<Left3>(6, 6, 6);
  const auto right = ones_and_twos<Kokkos::View<double***, Kokkos::LayoutRight>>(6, 6, 6);
  const std::vector<Strided> mixed{left[0], right[1]};
  const Halo halo(Exec(), two_cubes, {});
  EXPECT_THAT(
      [&] { halo.fill(pack(Exec(), mixed)); },
      throws<std::invalid_argument>("View 0 of the pack is indexed (i, j, k, c), but View 1"));
  halo.fill(pack(Exec(), mixed, IndexOrder::ijk));
  EXPECT_EQ(on_host(right[1])(0, 2, 2), 1);
  EXPECT_EQ(on_host(right[1])(2, 2, 0), 2);
}

TEST(HaloOrder, AnIndexBeyondTheMeshsAxesIsAComponent) {
  const Halo halo(Exec(), layout_of(2, two_squares), {});
  const auto left = ones_and_twos<Left3>(6, 6, 3);
  const auto right = ones_and_twos<Kokkos::View<double***, Kokkos::LayoutRight>>(4, 6, 6);
  halo.fill(pack(Exec(), left), components(pack(Exec(), right), 1, 2));
  for (int c = 0; c < 3; ++c) EXPECT_EQ(on_host(left[0])(5, 3, c), 2) << c;
  for (int c = 0; c < 4; ++c) EXPECT_EQ(on_host(right[0])(c, 3, 5), c == 1 || c == 2 ? 2 : 1) << c;

  const auto lines = ones_and_twos<Kokkos::View<double**, Kokkos::LayoutLeft>>(6, 2);
  Halo(Exec(), {{{0, 0, 0}, {3, 0, 0}}, {{4, 0, 0}, {7, 0, 0}}}, {{1, 0, 0}})
      .fill(pack(Exec(), lines));
  EXPECT_EQ(on_host(lines[1])(0, 1), 1);
}

TEST(HaloOrder, FlatBoxesWithGhostsAcrossThemMustSayWhatTheyAre) {
  const auto u = ones_and_twos<Left3>(6, 6, 3);
  HaloSpec spec;
  EXPECT_THAT([&] { Halo(Exec(), two_squares, spec).fill(pack(Exec(), u)); },
              throws<std::invalid_argument>("set spec.ghosts[2] to 0"));
  spec.domain = hull(two_squares[0], two_squares[1]);
  Halo(Exec(), two_squares, spec).fill(pack(Exec(), u));
  EXPECT_EQ(on_host(u[0])(5, 3, 0), 1);
  EXPECT_EQ(on_host(u[0])(5, 3, 1), 2);
}

TEST(HaloPlans, LeaveAloneTheAxesThatTheMeshLacks) {
  for (const Halo& halo : {Halo(Exec(), layout_of(2, two_squares), {{2, 2, 2}}),
                           Halo(Exec(), two_squares, {{2, 2, 0}})}) {
    EXPECT_EQ(halo.cells().boxes()[0], (Box{{2, 2, 0}, {5, 5, 0}}));
    EXPECT_EQ(halo.cells().grown(2).boxes()[0], box_of_size({8, 8, 1}));
    EXPECT_EQ(halo.cells().with_strategy("separate").faces(0).shrunk(1).boxes()[0],
              (Box{{3, 3, 0}, {5, 4, 0}}));
  }
}

// How often each index of the first View is visited.
std::vector<double> visits_of(const Plan& plan) {
  const std::vector views{Left3("u", 10, 10, 1), Left3("u", 10, 10, 1)};
  const auto u = pack(Exec(), views);
  parallel_for(
      "add", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) {
        Kokkos::atomic_add(&u[b](i + 1, j + 1, k), 1.0);
      });
  const auto host = on_host(views[0]);
  return {host.data(), host.data() + host.size()};
}

TEST(HaloPlans, ThatAreDerivedVisitEachCellOnce) {
  const Halo halo(Exec(), two_squares, {{1, 1, 0}});
  for (const Plan& plan : {halo.rim(), halo.outside(), halo.outside(1, -1)}) {
    const std::vector<double> plain = visits_of(plan);
    for (const auto& [derived, below, above] :
         {std::tuple(plan.grown(1), Point{1, 1, 0}, Point{1, 1, 0}),
          std::tuple(plan.faces(0).faces(1), Point{}, Point{1, 1, 0})}) {
      const Box all = box_of_size({10, 10, 1});
      std::vector<double> expected(plain.size());
      for_each_point(all, [&, below = below, above = above](const Point& cell) {
        if (plain[offset_in(all, cell)] > 0)
          for_each_point(shifted({negated(below), above}, cell),
                         [&](const Point& near) { expected[offset_in(all, near)] = 1; });
      });
      EXPECT_EQ(visits_of(derived), expected);
    }
  }
}

}  // namespace
}  // namespace partita::library_test
