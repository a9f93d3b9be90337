// Counts each index's visits under every strategy, and watches launches through Kokkos Tools.
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

struct Place {
  std::int64_t lo[3];
  std::int64_t hi[3];
  std::int64_t first;  // count
};

// The last count is for indices outside their box.
struct CountVisits {
  Kokkos::View<Place*> places;
  Kokkos::View<int**, Kokkos::LayoutRight> counts;  // by cell and component

  explicit CountVisits(const Boxes& boxes, int components = 1) : places("places", boxes.size()) {
    const auto host = Kokkos::create_mirror_view(places);
    std::int64_t cells = 0;
    for (std::size_t b = 0; b < boxes.size(); ++b) {
      const Box& box = boxes[b];
      host(b) = {{box.lo[0], box.lo[1], box.lo[2]}, {box.hi[0], box.hi[1], box.hi[2]}, cells};
      cells += box.empty() ? 0 : box.cells();
    }
    Kokkos::deep_copy(places, host);
    counts = decltype(counts)("counts", cells + 1, components);
  }

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, int c = 0) const {
    const Place& place = places(b);
    const int index[]{i, j, k};
    std::int64_t offset = 0;
    bool inside = true;
    for (int axis = 2; axis >= 0; --axis) {
      inside = inside && place.lo[axis] <= index[axis] && index[axis] <= place.hi[axis];
      offset = offset * (place.hi[axis] - place.lo[axis] + 1) + (index[axis] - place.lo[axis]);
    }
    Kokkos::atomic_add(&counts(inside ? place.first + offset : counts.extent_int(0) - 1, c), 1);
  }

  bool each_visited(int times) const {
    const auto found = on_host(counts);
    const int* first = found.data();
    const int* outside = first + found.size() - found.extent(1);
    return std::count(first, outside, times) == outside - first &&
           std::count(outside, first + found.size(), 0) == found.extent_int(1);
  }
};

void expect_each_index_once(const Plan& plan, const Boxes& expected) {
  const CountVisits visits(expected);
  parallel_for("count", plan, visits);
  EXPECT_TRUE(visits.each_visited(1)) << plan.strategy();
}

void expect_each_index_once(const Boxes& boxes) {
  for (const std::string& strategy : every_strategy())
    expect_each_index_once(Plan(Exec(), boxes, strategy), boxes);
}

TEST(Launch, RaggedBoxes) {
  for (int seed = 0; seed < 3; ++seed) expect_each_index_once(ragged_boxes(seed));
}

TEST(Launch, EmptyPlansAndBoxes) {
  expect_each_index_once({});
  expect_each_index_once({{{0, 0, 0}, {-1, 3, 3}}, {{std::int64_t{1} << 40, 0, 0}, {0, 0, 0}}});
}

TEST(Launch, LongThinBoxes) {
  for (const Point& size : {Point{300'001, 1, 1}, {1, 140'001, 1}, {2, 1, 140'001}, {700, 300, 1}})
    expect_each_index_once({box_of_size(size), box_of_size(size)});
}

TEST(Launch, SeventyThousandBoxesOfOneCell) { expect_each_index_once(Boxes(70'000)); }

TEST(Launch, IndicesAtBothEndsOfInt) {
  constexpr std::int64_t most = std::numeric_limits<int>::max() - 1;
  constexpr std::int64_t least = std::numeric_limits<int>::min();
  expect_each_index_once({{{most - 40, most - 2, most - 8}, {most, most, most}},
                          {{most - 99, 0, 0}, {most, 0, 0}},
                          {{least, least, least}, {least + 9, least + 2, least + 4}}});
}

TEST(Launch, EachComponent) {
  const Boxes boxes = ragged_boxes(3);
  for (const std::string& strategy : every_strategy()) {
    const CountVisits visits(boxes, 3);
    parallel_for("count", Plan(Exec(), boxes, strategy), each_component(3, visits));
    EXPECT_TRUE(visits.each_visited(1)) << strategy;
  }
}

TEST(Launch, GrownShrunkAndFaceCentredBoxes) {
  const Box empty{{0, 0, 0}, {-1, 0, 0}};
  for (const std::string& strategy : every_strategy()) {
    const Plan plan(Exec(), {{{0, 1, 2}, {7, 5, 4}}, empty, {{3, 3, 3}, {3, 4, 5}}}, strategy);
    expect_each_index_once(plan.grown(2),
                           {{{-2, -1, 0}, {9, 7, 6}}, empty, {{1, 1, 1}, {5, 6, 7}}});
    expect_each_index_once(plan.grown(1, 0, 0),
                           {{{-1, 1, 2}, {8, 5, 4}}, empty, {{2, 3, 3}, {4, 4, 5}}});
    expect_each_index_once(plan.shrunk(1), {{{1, 2, 3}, {6, 4, 3}}, empty, empty});
    expect_each_index_once(plan.faces(0), {{{0, 1, 2}, {8, 5, 4}}, empty, {{3, 3, 3}, {4, 4, 5}}});
    expect_each_index_once(plan.faces(1), {{{0, 1, 2}, {7, 6, 4}}, empty, {{3, 3, 3}, {3, 5, 5}}});
    EXPECT_EQ(plan.faces(2).strategy(), strategy);
  }
}

// The GPU's index arithmetic, on the host.
TEST(Launch, AGpusTilingCoversABoxOnce) {
  for (const Box& box : ragged_boxes(4, 200)) {
    if (box.empty()) continue;
    const detail::SpacedTiling tiling(detail::IntBox::of(box));
    std::vector<int> counts(box.cells());
    for (std::int64_t item = 0; item < tiling.items() + 64; ++item)
      tiling.visit(item, [&](const detail::SpacedCells& cells) {
        cells.for_each([&](int i, int j, int k) {
          ASSERT_TRUE(intersects(box, {{i, j, k}, {i, j, k}}));
          ++counts[offset_in(box, {i, j, k})];
        });
      });
    ASSERT_EQ(counts, std::vector<int>(box.cells(), 1)) << to_string(box, 3);
  }
}

TEST(Launch, MisuseNamesItsCause) {
  const auto plan = [](const Boxes& boxes, const char* strategy) {
    return [=] { Plan(Exec(), boxes, strategy); };
  };
  EXPECT_THAT(plan({}, "fuzed"),
              throws<std::invalid_argument>("'fuzed'; use one of fused, separate"));
  EXPECT_THAT(plan({}, "padded/team"), throws<std::invalid_argument>("padded[/range|mdrange]"));
  EXPECT_THAT(
      plan({{}, {{0, 0, 0}, {3'000'000'000, 0, 0}}}, "fused"),
      throws<std::length_error>("box 1, (0,0,0) to (3000000000,0,0), has indices too large"));
  EXPECT_THAT(plan({box_of_size({2000, 2000, 2000})}, "separate"),
              throws<std::length_error>("chop it"));
  const Boxes needles{box_of_size({2000, 1, 1}), box_of_size({1, 2000, 1}),
                      box_of_size({1, 1, 2000})};
  EXPECT_THAT(plan(needles, "padded/mdrange"), throws<std::length_error>("padded to the largest"));
  EXPECT_THAT(plan({{}, {}, box_of_size({1000, 1000, 1000})}, "padded"),
              throws<std::length_error>("padded to the largest"));
  EXPECT_THAT(plan(Boxes(3, box_of_size({1, 30'000, 30'000})), "team-per-row"),
              throws<std::length_error>("a team for each row"));
  EXPECT_THAT([] { Plan(Exec(), {}).faces(3); }, throws<std::invalid_argument>("0, 1 or 2"));
}

// Reads what the launch before wrote to the next box, so a missed dependency changes the answer.
struct TakeFromNextBox {
  Kokkos::View<long**> from;
  Kokkos::View<long**> to;

  KOKKOS_FUNCTION void operator()(int b, int i, int /*j*/, int /*k*/) const {
    to(b, i) = 3 * from((b + 1) % from.extent_int(0), i) + b;
  }
  KOKKOS_FUNCTION void operator()(int b, int i, int /*j*/, int /*k*/, long& sum) const {
    sum += (b + 1) * to(b, i);
  }
};

constexpr int ring_boxes = 100;
constexpr int ring_cells = 500;

long sum_after_passes(int passes) {
  std::vector<long> values(ring_boxes);
  for (int pass = 0; pass < passes; ++pass) {
    const std::vector<long> from = values;
    for (int b = 0; b < ring_boxes; ++b) values[b] = 3 * from[(b + 1) % ring_boxes] + b;
  }
  long sum = 0;
  for (int b = 0; b < ring_boxes; ++b) sum += (b + 1) * values[b] * ring_cells;
  return sum;
}

TEST(Launch, LaunchesFollowEachOtherLaunchedOrRecorded) {
  for (const std::string& strategy : every_strategy()) {
    const Kokkos::View<long**> u("u", ring_boxes, ring_cells);
    const Kokkos::View<long**> v("v", ring_boxes, ring_cells);
    const Kokkos::View<long> sum("sum");
    Graph step{Exec()};
    {
      const Plan plan(Exec(), Boxes(ring_boxes, box_of_size({ring_cells, 1, 1})), strategy);
      parallel_for("there", plan, TakeFromNextBox{u, v});
      parallel_for("back", plan, TakeFromNextBox{v, u});
      step.parallel_for("there", plan, TakeFromNextBox{u, v});
      step.parallel_for("nothing", Plan(Exec(), {}, strategy), TakeFromNextBox{});
      step.parallel_for("back", plan, TakeFromNextBox{v, u});
      step.parallel_reduce("sum", plan, TakeFromNextBox{v, u}, sum);
    }
    EXPECT_EQ(on_host(sum)(), 0) << "recording launches nothing";
    for (int passes = 4; passes <= 8; passes += 2) {
      step.submit();
      EXPECT_EQ(on_host(sum)(), sum_after_passes(passes)) << strategy;
    }
  }
}

struct CountOne {
  KOKKOS_FUNCTION void operator()(int /*index*/, long& count) const { ++count; }
};

TEST(Launch, AFusedCallIsOneLaunchWithNoFenceOrAllocation) {
  const Boxes boxes(ring_boxes, box_of_size({ring_cells, 1, 1}));
  const Kokkos::View<long**> u("u", ring_boxes, ring_cells + 1);
  const TakeFromNextBox kernel{u, Kokkos::View<long**>("v", ring_boxes, ring_cells + 1)};
  const Kokkos::View<long> sum("sum");
  const Kokkos::View<long*> sums("sums", ring_boxes);

  // Kokkos' Serial backend allocates its own scratch in a program's first reduction.
  Kokkos::parallel_reduce(1, CountOne{}, sum);

  const Watched building = watch([&] { Plan(Exec(), boxes); });
  EXPECT_GT(building.fences, 0);
  EXPECT_GT(building.allocations, 0);

  const Plan plan(Exec(), boxes);
  plan.faces(0);
  const Watched fused = watch([&] {
    parallel_for("cells", plan, kernel);
    parallel_for("faces", plan.faces(0), kernel);
    parallel_reduce("sum", plan, kernel, sum);
    parallel_reduce_by_box("sums", plan, kernel, sums);
  });
  EXPECT_THAT(fused.launches, testing::ElementsAre("cells", "faces", "sum", "sums"));
  EXPECT_EQ(fused.fences, 0);
  EXPECT_EQ(fused.allocations, 0);

  const Plan separate(Exec(), boxes, "separate");
  EXPECT_EQ(watch([&] { parallel_for("each", separate, kernel); }).launches,
            std::vector<std::string>(ring_boxes, "each"));
}

}  // namespace
}  // namespace partita::library_test
