// A gather is checked against a fill and a plain kernel, which other tests check.
#include "partita/backend/kernel_graph.hpp"
#include "tests/library/exchanges.hpp"
#include "tests/library/mesh_fields.hpp"
#include "tests/library/ranks.hpp"

namespace partita::library_test {
namespace {

using Doubles = MeshField<double, Kokkos::LayoutLeft>;
using DoublePack = Pack<Doubles::View>;
using Widths = Kokkos::Array<int, 3>;

KOKKOS_INLINE_FUNCTION std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  return bits;
}

// Every bit of every value within reach changes the result.
template <class Source>
struct Digest {
  Source near;
  int components;
  Widths reach;
  OutputPack<Doubles::View> out;

  template <class B>
  KOKKOS_FUNCTION void operator()(B b, int i, int j, int k) const {
    const auto step = [&](int axis) { return reach[axis] > 2 ? reach[axis] : 1; };
    std::uint64_t digest = 0;
    for (int c = 0; c < components; ++c)
      for (int z = -reach[2]; z <= reach[2]; z += step(2))
        for (int y = -reach[1]; y <= reach[1]; y += step(1))
          for (int x = -reach[0]; x <= reach[0]; x += step(0))
            digest = (digest + bits_of(near[b](i + x, j + y, k + z, c))) % 999999937 * 31;
    out[b](i, j, k, 0) = static_cast<double>(digest);
  }
};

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

struct MixFilled {
  Pack<MeshField<float, Kokkos::LayoutRight>::View> floats;
  DoublePack doubles, to;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    for (int c = 0; c < 3; ++c)
      to[b](i, j, k, c) = floats[b](1 + c, k, j, i) - doubles[b](i, j, k, c % 2);
  }
};

std::vector<double> own_values(const Doubles& field) {
  std::vector<double> values;
  field.for_each_own([&](int, const Point&, double value) { values.push_back(value); });
  return values;
}

class Gathering {
 public:
  explicit Gathering(int seed)
      : mesh_(seed, static_cast<Levels>(seed % 3), rank_count()),
        shape{{2 + seed % 7, 1 + seed % 4, 1 + seed % 5}, 0, 1 + seed % 2} {
    for (int axis = 0; axis < 3; ++axis)
      reach_[axis] = std::max(0, mesh_.spec.ghosts[axis] - (seed % 5 == axis ? 1 : 0));
  }

  Temporary<double> temporary(int components) const {
    return {components, Over::grown(reach_[0], reach_[1], reach_[2])};
  }

  template <class Source>
  Digest<Source> digest(const Source& near, int components, const Doubles& to) const {
    return {near, components, reach_, to.pack.as_output()};
  }

  auto step(const Doubles& to) const {
    const Temporary<double> near = temporary(2);
    return chain(halo.gather(u, near), digest(near, 2, to)).with_shape(shape);
  }

  // These leave the fields as they were before any fill.
  std::vector<double> after_fill() const {
    halo.fill(u);
    return digest_of(u, 2);
  }

  std::vector<double> mixed_after_fill() const {
    halo.fill(rank.some_floats(), u);
    const Doubles mixed(mesh_, halo, 3);
    parallel_for("mix", halo.cells().grown(reach_[0], reach_[1], reach_[2]),
                 MixFilled{rank.floats.pack, u, mixed.pack});
    return digest_of(mixed.pack, 3);
  }

 private:
  std::vector<double> digest_of(const DoublePack& filled, int components) const {
    const Doubles wanted(mesh_, halo, 1);
    parallel_for("digest", halo.cells(), digest(filled, components, wanted));
    rank.reset(1);
    return own_values(wanted);
  }

  RandomMesh mesh_;
  Widths reach_{};

 public:
  TileShape shape;
  RankOfMesh rank{mesh_, on_ranks(mesh_.owners)};
  const Halo& halo = rank.halo;
  const DoublePack& u = rank.doubles.pack;
  Doubles out{mesh_, halo, 1};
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

TEST(ExchangeTasks, GiveWhatAFillWouldInAnyOrder) {
  for (int seed = 600; seed < 630; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    const HaloTasks tasks(test.halo, seed % 4 < 2 ? ExchangeMemory::own : ExchangeMemory::shared);
    run_exchange(tasks.fill(test.u), seed % 2 == 1);
    parallel_for("digest", test.halo.cells(), test.digest(test.u, 2, test.out));
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(ExchangeTasks, LetAChainsTasksGatherAcrossRanks) {
  for (int seed = 630; seed < 650; ++seed) {
    const Gathering test(seed);
    const std::vector<double> wanted = test.after_fill();
    run_exchange(HaloTasks(test.halo).beside_gather(test.u), false);
    const ChainTasks tasks("gather", test.halo.cells(), test.step(test.out),
                           GatherExchange::made_before);
    for (int b = 0; b < tasks.size(); ++b) tasks.launch(Exec(), b);
    Kokkos::fence();
    EXPECT_EQ(own_values(test.out), wanted) << "seed " << seed;
  }
}

TEST(ExchangeTasks, ShareTheirTablesOnlyWithTheSameStage) {
  const Halo halo(Exec(), chop(box_of_size({8, 8, 8}), {4, 4, 4}), {});
  const HaloTasks tasks(halo);
  const ExchangeTasks one = tasks.fill(halo.allocate<double>("u", 1));
  const ExchangeTasks other = tasks.fill(halo.allocate<float>("v", 2));
  const std::unique_ptr<Tasks> local = one.local(), unpack = one.unpack();
  EXPECT_EQ(watch([&] { other.local(local.get()); }).allocations, 0);
  EXPECT_GT(watch([&] { other.local(unpack.get()); }).allocations, 0);
}

Layout four_in_a_row() {
  Layout layout(1);
  for (const Box& box : chop(box_of_size({16, 1, 1}), {4, 1, 1})) layout.add(box, 0, {});
  return layout;
}

TEST(HaloOutline, NamesWhatEachTaskReads) {
  using testing::ElementsAre, testing::FieldsAre, testing::IsEmpty;
  const HaloOutline halo(four_in_a_row(), {}, lone_rank(0, 2, {0, 0, 0, 1}));
  const ExchangeOutline fill = halo.fill();
  EXPECT_THAT(fill.pack, ElementsAre(FieldsAre(0, ElementsAre(2), false, 1)));
  EXPECT_THAT(fill.local, ElementsAre(FieldsAre(0, ElementsAre(1), false, 1),
                                      FieldsAre(1, ElementsAre(0, 2), false, 2),
                                      FieldsAre(2, ElementsAre(1), false, 1)));
  EXPECT_THAT(fill.unpack, ElementsAre(FieldsAre(2, IsEmpty(), true, 1)));
  EXPECT_THAT(halo.beside_gather().local, IsEmpty());
  EXPECT_THAT(halo.copies(0),
              ElementsAre(FieldsAre(Box{{5, 0, 0}, {5, 0, 0}}, 1, Point{-4, 0, 0})));
}

TEST(ExchangeTasks, GiveALoneRankTheValuesThatAreSetAsReceived) {
  const Halo halo(Exec(), four_in_a_row(), {}, lone_rank(1, 2, {0, 1, 0, 0}));
  const auto u = halo.allocate<float>("u", 2);
  const ExchangeTasks fill = HaloTasks(halo).fill(u);
  fill.set_received([](const Point& cell, int c) { return 100.0 * c + double(cell[0]); });
  run_exchange(fill, false);
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u.views()[0]);
  EXPECT_EQ(found(0, 0, 0, 0), 3);
  EXPECT_EQ(found(5, 0, 0, 1), 108);
  EXPECT_THAT([&] { HaloTasks(halo, ExchangeMemory::shared).fill(u).set_received({}); },
              throws<std::logic_error>("ExchangeMemory::own"));
  EXPECT_THAT([&] { fill.wait(Exec()); }, throws<std::logic_error>("no fill has begun"));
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
