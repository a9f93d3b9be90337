// A gather is checked against a fill and a plain kernel, which other tests check.
#include "partita/backend/kernel_graph.hpp"
#include "tests/library/exchanges.hpp"
#include "tests/library/gathering.hpp"

namespace partita::library_test {
namespace {

// It has the chain fill the field first.
struct DigestOfField {
  Temporary<double> unused;
  Digest<DoublePack> digest;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    if (unused[b](i, j, k, 0) != any_value) digest(b, i, j, k);
  }
};

template <class Target>
struct Mix {
  Target to;

  template <class B>
  KOKKOS_FUNCTION void operator()(B b, int i, int j, int k, Cell<float> floats,
                                  Cell<double> doubles) const {
    for (int c = 0; c < floats.size(); ++c) to[b](i, j, k, c) = floats[c] - doubles[c % 2];
  }
};

TEST(Gather, GivesWhatAFillWould) {
  for (int seed = 0; seed < 90; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    parallel_for("gather", test.halo.cells(),
                 test.step(test.out).with_shape(seed % 2 == 0 ? test.shape : TileShape{}));
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(Gather, WorksUnderEveryStrategyAndOnPartsOfTheCells) {
  int seed = 100;
  for (const std::string& strategy : every_strategy()) {
    const Gathering test(++seed);
    const std::vector<double> wanted = test.after_fill();
    for (const Plan& plan : {test.halo.rim(), test.halo.interior()})
      parallel_for("gather", plan.with_strategy(strategy), test.step(test.out));
    EXPECT_EQ(own_values(test.out), wanted) << strategy;
  }
}

TEST(Gather, HandsSeveralFieldsToAKernel) {
  for (int seed = 200; seed < 230; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.mixed_after_fill();
    const Temporary<double> mixed = test.temporary(3);
    parallel_for("gather", test.halo.cells(),
                 chain(test.halo.gather(test.rank.some_floats(), test.u, mixed,
                                        Mix<Temporary<double>>{mixed}),
                       test.digest(mixed, 3, test.out))
                     .with_shape(test.shape));
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(Gather, MayBeFollowedByAWriteOfItsField) {
  for (int seed = 300; seed < 320; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    parallel_for("in place", test.halo.cells(), test.step(test.rank.doubles));
    EXPECT_EQ(own_values(test.rank.doubles), wanted) << "seed " << seed;
  }
}

TEST(Gather, MayBeFollowedByAReadOfItsFieldsGhostCells) {
  for (int seed = 400; seed < 420; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    const Temporary<double> near = test.temporary(2);
    parallel_for(
        "again", test.halo.cells(),
        chain(test.halo.gather(test.u, near), DigestOfField{near, test.digest(test.u, 2, test.out)})
            .with_shape(test.shape));
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(Gather, WorksInAGraphAndAsTasks) {
  if (rank_count() > 1) GTEST_SKIP() << "neither can hold messages";
  for (int seed = 500; seed < 524; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    const auto step = test.step(test.out).with_shape(seed % 4 < 2 ? test.shape : TileShape{});
    if (seed % 2 == 0) {
      Graph graph{Exec()};
      graph.parallel_for("gather", test.halo.cells(), step);
      graph.submit();
      Kokkos::fence();
    } else {
      const ChainTasks tasks("gather", test.halo.cells(), step);
      for (int b = test.u.size() - 1; b >= 0; --b) tasks.launch(Exec(), b, b + 1);
      Kokkos::fence();
    }
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

struct SetOne {
  DoublePack u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, int c) const { u[b](i, j, k, c) = 1; }
};

struct SumOfNeighbours {
  Temporary<double> near;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k, double& sum) const {
    sum += near[b](i - 1, j, k) + near[b](i, j + 1, k) + near[b](i + 1, j - 1, k + 1);
  }
};

struct SetToPlace {
  Pack<Kokkos::View<double***, Kokkos::LayoutStride>> u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    u[b](i, j, k) = b + i * j + 7 * k;
  }
};

// On a periodic mesh, each cell is some cell's neighbour in each direction.
TEST(Gather, ReducesOverViewsWhoseCellsAreAdjacentOrApart) {
  const Halo halo(Exec(), chop(box_of_size({12, 8, 8}), {6, 4, 8}),
                  {{1, 1, 1}, true, {true, true, true}});
  for (const int apart : {1, 2}) {
    std::vector<Kokkos::View<double***, Kokkos::LayoutStride>> views;
    views.reserve(4);
    for (int b = 0; b < 4; ++b)
      views.emplace_back("u", Kokkos::LayoutStride(8, apart, 6, 8 * apart, 10, 48 * apart));
    const auto u = pack(Exec(), views);
    parallel_for("start", halo.cells(), SetToPlace{u});
    const double all = 6 * 6 * 4 * 8 + 4 * (21 * 10 * 8 + 7 * 36 * 24);
    const Temporary<double> near(1, Over::grown(1));
    for (const TileShape& shape : {TileShape{{4, 3, 5}}, TileShape{{6, 4, 8}}}) {
      double sum = 0;
      parallel_reduce("sum", halo.cells(),
                      chain(halo.gather(u, near), SumOfNeighbours{near}).with_shape(shape), sum);
      EXPECT_EQ(sum, 3 * all) << "cells " << apart << " apart";
    }
  }
}

TEST(Gather, ServesABoxWithThousandsOfNeighbours) {
  for (const int side : {20, 40}) {
    Boxes boxes = chop(box_of_size({1, side, side}), {1, 1, 1});
    boxes.push_back({{1, 0, 0}, {2, side - 1, side - 1}});
    const Halo halo(Exec(), boxes, {{1, 1, 1}, true, {true, true, true}});
    const auto u = halo.allocate<double>("u", 1);
    parallel_for("one", halo.cells(), each_component(1, SetOne{u}));
    const Temporary<double> near(1, Over::grown(1));
    double sum = 0;
    parallel_reduce("sum", halo.cells(), chain(halo.gather(u, near), SumOfNeighbours{near}), sum);
    EXPECT_EQ(sum, 3 * 3 * side * side);
  }
}

struct Cube {
  Halo halo{Exec(), chop(box_of_size({8, 8, 8}), {4, 4, 4}), {{1, 1, 1}, true, {true, true, true}}};
  DoublePack u = halo.allocate<double>("u", 2);
  DoublePack out = halo.allocate<double>("out", 1);

  auto step(int components, int width) const {
    const Temporary<double> near(components, Over::grown(width));
    return chain(halo.gather(u, near), Digest<Temporary<double>>{near, 2, {}, out.as_output()});
  }
};

TEST(Gather, OnOneLevelIsOneLaunchThatNeitherAllocatesNorWaits) {
  const Cube cube;
  const auto launch = [&] { parallel_for("step", cube.halo.cells(), cube.step(2, 1)); };
  launch();
  const Watched steady = watch(launch);
  EXPECT_THAT(steady.launches, testing::ElementsAre("step"));
  EXPECT_EQ(steady.allocations, 0);
  EXPECT_EQ(steady.fences, 0);
}

struct CountZeros {
  Temporary<double> near;
  Kokkos::View<int> zeros;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k, int c, Cell<double> u) const {
    if (u[c] == 0) Kokkos::atomic_add(&zeros(), 1);
    near[b](i, j, k, c) = u[c];
  }
};

TEST(Gather, NeverShowsAKernelAnUnfilledGhostCell) {
  const Cube cube;
  parallel_for("one", cube.halo.cells(), each_component(2, SetOne{cube.u}));
  const Temporary<double> near(2, Over::grown(1));
  const Kokkos::View<int> zeros("zeros");
  parallel_for("step", cube.halo.cells(),
               chain(cube.halo.gather(cube.u, near, each_component(2, CountZeros{near, zeros})),
                     Digest<Temporary<double>>{near, 2, {}, cube.out.as_output()}));
  EXPECT_EQ(on_host(zeros)(), 0);
}

TEST(Gather, PassesTheCheckOfCompareWithStaleGhostCells) {
  const Boxes boxes = chop(box_of_size({8, 8, 8}), {4, 4, 4});
  std::vector<int> owners(boxes.size());
  for (std::size_t b = 0; b < owners.size(); ++b)
    owners[b] = static_cast<int>(b / 2) % rank_count();
  const Cube cube{{Exec(), boxes, {{1, 1, 1}, true, {true, true, true}}, on_ranks(owners)}};
  parallel_for("one", cube.halo.cells(), each_component(2, SetOne{cube.u}));
  const CompareResult result = compare("step", cube.halo.cells(), cube.step(2, 1));
  ASSERT_FALSE(result.rows.empty());
  for (const auto& row : result.rows)
    EXPECT_THAT(row.skipped, testing::Not(testing::HasSubstr("View"))) << row.strategy;
  for (const auto& view : cube.u.views()) EXPECT_EQ(on_host(view)(0, 1, 1, 0), 0);
}

TEST(Gather, RefusesWhatDoesNotFit) {
  const auto refused = [](const char* words) { return throws<std::invalid_argument>(words); };
  const Cube cube, other;
  EXPECT_THAT([&] { parallel_for("", cube.halo.cells(), cube.step(2, 2)); },
              refused("wider than the ghosts"));
  EXPECT_THAT([&] { parallel_for("", cube.halo.cells().grown(1), cube.step(2, 1)); },
              refused("wider than the ghosts"));
  EXPECT_THAT([&] { parallel_for("", other.halo.cells(), cube.step(2, 1)); },
              refused("a plan of the same halo"));
  EXPECT_THAT([&] { cube.step(3, 1); }, refused("have 2 components, but the temporary has 3"));

  const Temporary<double> near(2, Over::grown(1)), turned(3, Over::grown(1)),
      plain(3, Over::grown(1));
  const DoublePack velocity = cube.halo.allocate<double>("velocity", 3);
  const auto in_place = chain(cube.halo.gather(cube.u, near),
                              Digest<Temporary<double>>{near, 2, {}, cube.u.as_output()});
  EXPECT_THAT([&] { ChainTasks("", cube.halo.cells(), in_place); }, refused("a second field"));
  const auto twice = chain(cube.halo.gather(with_vector(velocity, 0), turned),
                           cube.halo.gather(velocity, plain), in_place.last());
  EXPECT_THAT([&] { twice.outline("", {}); }, refused("the same with_vector"));
}

}  // namespace
}  // namespace partita::library_test
