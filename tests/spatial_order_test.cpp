#include "partita/launch/spatial_order.hpp"

#include <nlohmann/json.hpp>

#include "miniapp/strategies/recipes.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using detail::Extents, detail::SpatialOrder;

using Launched = std::vector<std::pair<int, int>>;  // piece and chunk

// Cuts each piece into chunks of 8 along its kernel's k.
Launched order_of(const std::vector<Extents>& pieces) {
  SpatialOrder order;
  for (std::uint32_t piece = 0; piece < pieces.size(); ++piece)
    for (int component = 0; component < pieces[piece].components; ++component)
      for (int k = 0; k < pieces[piece].k; k += 8)
        order.add(piece, pieces[piece], {0, 0, k}, component);
  Launched launched;
  for (const SpatialOrder::Run& run : std::move(order).sorted())
    for (auto chunk = run.first; chunk < run.end; ++chunk) launched.emplace_back(run.piece, chunk);
  return launched;
}

TEST(SpatialOrder, LongBoxesSideBySideAdvanceTogether) {
  EXPECT_EQ(
      order_of({Extents::of({{0, 0, -16}, {7, 7, 15}}), Extents::of({{-8, 0, -16}, {-1, 7, 15}})}),
      (Launched{{1, 0}, {1, 1}, {0, 0}, {0, 1}, {1, 2}, {1, 3}, {0, 2}, {0, 3}}));
}

TEST(SpatialOrder, AKernelsAxesAreThoseOfTheLayoutInAnotherOrder) {
  const Extents along_j = Extents::of({{0, 0, 0}, {7, 39, 0}}, 0, 1, {0, 2, 1});
  EXPECT_EQ(order_of({along_j, Extents::of({{8, 0, 0}, {15, 7, 0}})}),
            (Launched{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 0}, {0, 4}}));
}

TEST(SpatialOrder, AWideLayoutIsTakenInBands) {
  const Box tall{{0, -8, 0}, {7, -1, 23}};
  EXPECT_EQ(order_of({Extents::of(shifted(tall, {0, 8, 0})), Extents::of(tall)}),
            (Launched{{1, 0}, {1, 1}, {1, 2}, {0, 0}, {0, 1}, {0, 2}}));
}

TEST(SpatialOrder, LevelsAndComponentsAreNotMixed) {
  const Box low{{0, 0, 0}, {7, 7, 7}};
  EXPECT_EQ(order_of({Extents::of(low, 1, 2), Extents::of(shifted(low, {0, 0, 64}), 0, 2)}),
            (Launched{{1, 0}, {0, 0}, {1, 1}, {0, 1}}));
}

const std::string small_case = yaml_of(random_cut({{-4, -4, 0}, {4, 4, 0}}, 2, 1)) + briefly;

TEST(SpatialOrder, IsReportedForBoxesAndSkippedForFlatArrays) {
  const Exit exit = run_yaml(small_case + R"(
workloads: [triad, stencil]
strategies: [{name: fused, order: space}]
policies: range
)");
  expect_answer(exit, "stencil", 155.5612433696091);
  EXPECT_THAT(exit.out, testing::HasSubstr("order=space"));
  const nlohmann::json report = nlohmann::json::parse(exit.json);
  std::vector<std::string> tuned_skips;
  for (const auto& skipped : report["skipped"]) {
    if (skipped["kernel"] == "lambda")
      EXPECT_THAT(skipped["reason"], testing::HasSubstr("order: space is for tuned kernels"));
    else
      tuned_skips.push_back(skipped["workload"].get<std::string>() + ", " +
                            skipped["reason"].get<std::string>());
  }
  EXPECT_THAT(
      tuned_skips,
      testing::ElementsAre("triad, order: space needs a hand-tuned kernel that works on boxes"));
}

TEST(SpatialOrder, AsALaterCandidateItDropsOutWhereItCannotRun) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.strategies.push_back({"either", [](Options& /*options*/) {
                                    FusedOptions in_space;
                                    in_space.orders = {FusedOptions::Order::space};
                                    StrategyRecipe recipe = separate_recipe({});
                                    recipe.tables = Tables::all;
                                    recipe.candidates.push_back(
                                        fused_recipe(in_space).candidates.at(0));
                                    return recipe;
                                  }});
  expect_answer(run_yaml(small_case + "workloads: triad\nstrategies: either", catalogue), "triad",
                258.1585804344590);
}

TEST(SpatialOrder, CannotBeBatched) {
  const Exit exit = run_yaml(small_case + "strategies: [{name: fused, order: space, batch: 4}]");
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.errors, testing::HasSubstr("must be 'all' with order: space"));
}

}  // namespace
}  // namespace partita::test
