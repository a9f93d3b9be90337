#include <gmock/gmock.h>

#include <numeric>

#include "partitions/amr_generator.hpp"
#include "partitions/halo_plan.hpp"
#include "partitions/layout_summary.hpp"
#include "partitions/whole_number.hpp"
#include "tests/random_layouts.hpp"

namespace partita::test {
namespace {

TEST(WholeNumbers, AreReadExactly) {
  const std::vector<std::pair<const char*, Wide>> numbers{
      {"010", 10},
      {"-7", -7},
      {"+1_000_000", 1'000'000},
      {"1e9", 1'000'000'000},
      {"1.1E+12", 1'100'000'000'000},
      {"16.0", 16},
      {"2500e-2", 25},
      {"0e-99", 0},
      {"9007199254740993", 9'007'199'254'740'993},
      {"1.8446744073709551615e19", ~std::uint64_t{0}}};
  for (const auto& [text, value] : numbers) EXPECT_TRUE(parse_whole(text) == value) << text;
  for (const char* text : {"", "-", "1.5", "1e", "1e-1", "0x10", "1 2", "_1", "ten", ".", "1,000"})
    EXPECT_FALSE(parse_whole(text)) << text;
  EXPECT_TRUE(parse_whole("1e99999999999999999999") > Wide{1} << 64);
}

TEST(Parts, GeometricSizesFollowTheirFormula) {
  const Sizes expected{1, 4, 20, 92, 416, 1874, 8463, 38201, 172450, 778479};
  const Sizes sizes = geometric_sizes(1'000'000, 10);
  for (std::size_t n = 0; n < expected.size(); ++n) EXPECT_LE(std::abs(sizes[n] - expected[n]), 1);
}

TEST(Parts, SizesArePositiveAndAddUp) {
  Random random(1);
  for (const auto& [cells, count] : {std::pair<std::int64_t, int>{1, 1},
                                     {9, 1},
                                     {9, 9},
                                     {10, 9},
                                     {1'000'000, 10'000},
                                     {limits::index, 3}}) {
    for (const Sizes& sizes : {even_sizes(cells, count), geometric_sizes(cells, count),
                               random_sizes(cells, count, random)}) {
      EXPECT_THAT(sizes, testing::AllOf(testing::SizeIs(count), testing::Each(testing::Gt(0))));
      EXPECT_EQ(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}), cells);
    }
  }
}

// mt19937_64(1) starts 2469588189546311528, 2516265689700432462, 8323445853463659930,
// 387828560950575246.
TEST(Parts, AShuffleDependsOnlyOnTheStandardEngine) {
  Sizes sizes{0, 1, 2, 3, 4};
  Random(1).shuffle(sizes);
  EXPECT_THAT(sizes, testing::ElementsAre(1, 4, 0, 2, 3));
}

TEST(Grids, CoverTheirDomainWithinTheGivenSides) {
  Random random(3);
  const Layout layout = uneven_grid({100, 77, 50}, 3, 8, 20, random, {});
  EXPECT_EQ(layout.cells(), 100 * 77 * 50);
  EXPECT_NO_THROW(require_disjoint(layout));
  for (const Partition& partition : layout.partitions())
    EXPECT_THAT(partition.box.extents(),
                testing::Each(testing::AllOf(testing::Ge(8), testing::Le(20))));
  EXPECT_EQ(even_grid({10, 7, 1}, 2, {4, 4, 4}, {})[5].box, (Box{{8, 4, 0}, {9, 6, 0}}));
}

TEST(Amr, LevelsAreDisjointUnevenAndProperlyNested) {
  Random random(5);
  const Layout layout = amr_hierarchy({{32, 16, 16},
                                       3,
                                       4,
                                       2,
                                       4,
                                       16,
                                       {{Shape::Kind::sphere, {0.3, 0.2, 0.2}, {}, 0.1},
                                        {Shape::Kind::plane, {0.9, 0, 0}, {1, 0.3, 0}, 0}}},
                                      random, {});
  const LayoutSummary summary = summarise(layout);
  EXPECT_TRUE(summary.overlaps.empty());
  EXPECT_EQ(layout.levels()[0].cells, 32 * 16 * 16);
  EXPECT_GT(summary.levels[3].most_cells, 4 * summary.levels[3].least_cells);
  EXPECT_LT(layout.levels()[3].cells, layout.domains()[3].cells() / 8);

  const BoxIndex index(layout);
  for (const Partition& fine : layout.partitions()) {
    if (fine.level == 0) continue;
    std::vector<Box> bare{
        intersection(grown(coarsened(fine.box, 2), 1, 3), layout.domains()[fine.level - 1])};
    for (const int coarse : index.meeting(fine.level - 1, bare[0]))
      subtract(bare, layout[coarse].box);
    ASSERT_TRUE(bare.empty()) << to_string(fine.box, 3);
  }
}

TEST(BoxIndex, FindsWhatTryingEveryBoxFinds) {
  const Layout layout = random_cut({{-50, -50, -50}, {10, 99, 99}}, 3, 2, 30);
  const BoxIndex index(layout);
  for (const Partition& probe : layout.partitions()) {
    const Box region = grown(probe.box, 3, 3);
    std::vector<int> expected;
    for (int p = 0; p < layout.size(); ++p)
      if (intersects(layout[p].box, region)) expected.push_back(p);
    ASSERT_EQ(index.meeting(0, region), expected);
  }
}

TEST(Layout, RefusesImpossibleLevelsRatiosAndDimensions) {
  Layout layout(2);
  EXPECT_THROW(layout.set_ratios(-1, {2, 2, 1}), std::invalid_argument);
  EXPECT_THROW(layout.set_ratios(1 << 30, {2, 2, 1}), std::invalid_argument);
  EXPECT_THROW(layout.set_ratios(1, {2, 0, 1}), std::invalid_argument);
  EXPECT_THROW(layout.level(-1), std::invalid_argument);
  EXPECT_THROW(layout.ratios(3), std::out_of_range);
  EXPECT_THROW(layout.add({{0, 0, 0}, {3, 3, 3}}, 0, {}), InputError);
  EXPECT_THROW(Layout{4}, std::invalid_argument);
  EXPECT_EQ(layout.level_count(), 0);
}

TEST(HaloPlan, FillsFacesButNotCorners) {
  const HaloPlan plan =
      plan_halos(even_grid({8, 8, 1}, 2, {4, 4, 4}, {}), {{2, 2, 2}, {true, false, false}, false});
  std::vector<std::pair<int, Box>> regions;
  for (const HaloRegion& region : plan[0]) regions.emplace_back(region.source, region.cells);
  EXPECT_THAT(regions, testing::ElementsAre(std::pair(1, Box{{-2, 0, 0}, {-1, 3, 0}}),
                                            std::pair(1, Box{{4, 0, 0}, {5, 3, 0}}),
                                            std::pair(2, Box{{0, 4, 0}, {3, 5, 0}})));
}

}  // namespace
}  // namespace partita::test
