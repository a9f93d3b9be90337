// Launch shapes as input, and the search for the best.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "miniapp/backend/machine.hpp"
#include "miniapp/strategies/recipes.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string square = yaml_of(random_cut({{-4, -4, 0}, {4, 4, 0}}, 2, 1));
constexpr double triad_of_square = 258.1585804344590;

TEST(Shapes, EveryPointOfASweepIsRightAndHasItsOwnId) {
  const std::string shape = build().gpu ? "{team: [32, 64], vector: [1, 4], cells: [1, 2], league: "
                                          "3, instances: [1, 2], tile: [[32, 2], [8, 4, 2]]}"
                                        : "{cells: [64, 100], league: [1, 3], instances: [1, 2]}";
  const Exit exit = run_yaml(square + briefly + "workloads: {triad: {shape: " + shape +
                             "}, stencil: {halo: direct, shape: " + shape + "}}");
  expect_answer(exit, "triad", triad_of_square);
  expect_answer(exit, "stencil", 155.5612433696091);
  EXPECT_THAT(answers_of(exit),
              testing::Contains(testing::Key(
                  build().gpu ? "triad/instances/team/team=64,vector=4,cells=2,instances=2"
                              : "triad/instances/team/league=3,cells=100,instances=2")));
}

TEST(Shapes, PointwiseKernelsUnderAnyTile) {
  const Exit exit = run_yaml(square + briefly + R"(
workloads:
  - {name: triad, label: rows, indexing: rows}
  - {name: triad, label: tiles, indexing: cells, shape: {tile: [[128, 2], [4, 16], [4, 4, 4]]}}
)");
  expect_answer(exit, "rows", triad_of_square);
  expect_answer(exit, "tiles/separate/mdrange/tile=128x2", triad_of_square);
  expect_answer(exit, "tiles", triad_of_square);
}

TEST(Shapes, AnImpossibleOneIsSkippedByNameAndTheRestGoOn) {
  const Exit exit = run_yaml(square + briefly + R"(
strategies: fused
workloads:
  - {name: triad, label: wide, shape: {team: 2048}}
  - {name: triad, label: segmented, shape: {segment: 64}}
  - {name: stencil, label: deep, shape: {tile: [1, 1, 128]}}
)");
  std::map<std::string, std::string> reasons;
  const json report = json::parse(exit.json);
  for (const json& skipped : report["skipped"]) reasons[skipped["id"]] = skipped["reason"];
  EXPECT_THAT(reasons["wide/fused/team"], HasSubstr("shape.team=2048 cannot run"));
  EXPECT_THAT(reasons["segmented/fused/range"], HasSubstr("shape.segment=64 cannot run"));
  EXPECT_EQ(reasons["deep/fused/mdrange"].find("shape.tile=1x1x128") == 0, build().gpu);
  expect_answer(exit, "wide/fused/range", triad_of_square);
}

TEST(Shapes, ATeamThatOutgrowsAnInstanceIsSkipped) {
  const int threads = machine().threads;
  if (build().gpu || most_host_instances() < 2 || threads > 64)
    GTEST_SKIP() << "needs several instances, of up to 64 host threads in all";
  const Exit exit =
      run_yaml(square + "workloads: {triad: {shape: {team: " + std::to_string(threads) +
               "}}}\npolicies: [team]\n" + briefly);
  expect_answer(exit, "triad/fused/team", triad_of_square);
  EXPECT_THAT(exit.out, HasSubstr("an instance has room"));
}

TEST(Tune, WritesACaseThatRunsFromAnotherFolder) {
  const TemporaryFolder folder;
  folder.write("in/boxes", "lo_i,lo_j,hi_i,hi_j\n-4,-4,0,4\n1,-4,4,4\n");
  folder.write("out/tuned.yaml", "");
  const std::string original =
      folder.write("in/case.yaml",
                   "layout: {file: boxes}\nworkloads: [triad, {name: sieve, to: 961}]\n" + briefly);
  const Exit tuning =
      partita({"tune", original, "--budget", "1", "-o", folder.path("out/tuned.yaml")});
  ASSERT_EQ(tuning.status, 0) << tuning.errors;

  const Exit exit = partita({"run", folder.path("out/tuned.yaml")});
  const json report = json::parse(tuning.json);
  ASSERT_EQ(report["tuned"].size(), 2U);
  for (const json& tuned : report["tuned"]) {
    const json& winner = tuned["winner"];
    const std::string id = tuned["label"].get<std::string>() + "/" +
                           winner["strategy"].get<std::string>() + "/" +
                           winner["policy"].get<std::string>();
    expect_answer(exit, id, tuned["workload"] == "triad" ? triad_of_square : 162);
  }
}

class Idle : public Strategy {
 public:
  explicit Idle(const Job& /*job*/) {}
  void run(int /*first*/, int /*last*/) override {}
  Description describe() const override { return {}; }
};

double fake_seconds = 0;

// `separate`, with a step that takes a set time on the fake clock.
class Paced : public Strategy {
 public:
  Paced(const Job& job, double seconds)
      : separate_(separate_recipe({}).candidates[0](job)), seconds_(seconds) {}

  void run(int first, int last) override {
    separate_->run(first, last);
    fake_seconds += seconds_ * (last - first);
  }
  Description describe() const override { return separate_->describe(); }

 private:
  std::unique_ptr<Strategy> separate_;
  double seconds_;
};

TEST(Tune, PicksTheFasterCandidateWhereverItIsListed) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.clock = [] { return fake_seconds; };
  for (const auto& [name, seconds] : {std::pair{"slow", 0.02}, {"close", 0.011}, {"fast", 0.01}})
    catalogue.strategies.push_back(
        {name, [seconds = seconds](Options& /*options*/) {
           return StrategyRecipe{Tables::where_needed, {factory<Paced>(seconds)}};
         }});
  const TemporaryFolder folder;
  for (const std::string order : {"fast, close, slow", "slow, fast, close", "close, slow, fast"}) {
    const std::string yaml =
        fmt::format("{}workloads: triad\npolicies: team\nstrategies: [{}]\n", square, order);
    const Exit exit = partita(
        {"tune", folder.write("case.yaml", yaml), "-o", folder.path("tuned.yaml")}, catalogue);
    const json winner = json::parse(exit.json)["tuned"][0]["winner"];
    EXPECT_EQ(winner["strategy"], "fast") << order;
    EXPECT_NEAR(winner["seconds"]["median"].get<double>(), 0.01, 1e-9);
  }
}

TEST(Tune, AWrongCandidateNeverWins) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.strategies.push_back({"idle", [](Options& /*options*/) {
                                    return StrategyRecipe{Tables::where_needed, {factory<Idle>()}};
                                  }});
  const TemporaryFolder folder;
  const Exit exit =
      partita({"tune",
               folder.write("case.yaml",
                            square + "workloads: triad\nstrategies: [separate, idle]\n" + briefly),
               "--budget", "0.2", "-o", folder.path("tuned.yaml")},
              catalogue);
  EXPECT_EQ(exit.status, 1);
  EXPECT_EQ(json::parse(exit.json)["tuned"][0]["winner"]["strategy"], "separate");
  EXPECT_THAT(folder.read("tuned.yaml"), testing::Not(HasSubstr("idle")));
}

}  // namespace
}  // namespace partita::test
