#include <nlohmann/json.hpp>

#include "miniapp/advise/advice.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

// One corner is refined, so a block of 8 refines 64 root cells and a block of 16 refines 256.
const std::string deck_with_a_fine_corner = R"(
<parthenon/mesh>
refinement = static
nghost = 4
pack_size = 2
nx1 = 32
nx2 = 32
x1min = 0
x1max = 1
x2min = 0
x2max = 1
<parthenon/meshblock>
nx1 = 16
nx2 = 8
<parthenon/static_refinement0>
level = 1
x1min = 0
x1max = 0.01
x2min = 0
x2max = 0.01
)";

Names points_in(const json& points) {
  Names found;
  for (const json& point : points)
    found.push_back(point["block"].dump() + " " + point["pack"].dump() + " " +
                    point["cells"].dump());
  return found;
}

TEST(Advise, MeshesADeckAgainAndRunsEachPointOnce) {
  const TemporaryFolder folder;
  const Exit exit =
      partita({"advise", folder.write("corner.in", deck_with_a_fine_corner), "--blocks=16,8,12,8",
               "--packs=all,1,8,100", "--set=measure={samples: 2, steps: 1}"});
  ASSERT_EQ(exit.status, 0) << exit.errors;
  const json report = json::parse(exit.json);
  const Names points{"8 1 1216", "8 8 1216", "8 \"all\" 1216", "16 1 1792", "16 \"all\" 1792"};
  EXPECT_EQ(points_in(report["points"]), points);
  EXPECT_EQ(points_in(report["library_points"]), points);
  EXPECT_EQ(report["workload"], "euler");
  EXPECT_EQ(report["advice"]["strategy"], "team-per-row");
  EXPECT_EQ(report["points"][0]["ghost_overhead"], 3.0);
  EXPECT_THAT(report["skipped"][0]["reason"], HasSubstr("is 12, which does not divide"));
  EXPECT_THAT(exit.out, HasSubstr("    <parthenon/meshblock>\n    nx1 = " +
                                  report["advice"]["block"].dump()));
}

TEST(Advise, RanksByTimeAndSaysWhatItCannotTellApart) {
  const TemporaryFolder folder;
  Sweep timed =
      plan_sweep({folder.write("corner.in", deck_with_a_fine_corner), {}, {}, {}, "fused"},
                 built_in_catalogue());
  Names names;
  for (const BlockSize& size : timed.sizes) names.push_back(size.name);
  ASSERT_THAT(names, ElementsAre("16x8", "16", "32"));

  const auto point = [&](int size, int pack, double seconds) {
    return SweepPoint{&timed.sizes[size], pack, "range", std::vector(6, seconds)};
  };
  timed.series[0].points = {point(0, 2, 3), point(1, 1, 2), point(1, all_boxes_in_a_pack, 1),
                            point(2, 1, 1.04)};
  const Advice advice = advise(timed, timed.series[0]);
  EXPECT_EQ(
      advice.text,
      "With the library, take block 16 with one pack for all: 1.00 s a step (1.00 s to 1.00 s). "
      "That is 3.00 times as fast (3.00 to 3.00) as fused at your present block 16x8 with packs "
      "of 2. It does not clearly beat block 32.");
  EXPECT_THAT(advice.lines, ElementsAre("<parthenon/meshblock>", "nx1 = 16", "nx2 = 16",
                                        "<parthenon/mesh>", "pack_size = -1"));
}

TEST(Advise, ChopsFixedBoxesButCannotMergeThem) {
  const TemporaryFolder folder;
  const std::string input =
      folder.write("case.yaml", "layout: {grid: {domain: [32, 32], box: 16}}\n" + briefly);
  const Exit exit =
      partita({"advise", input, "--blocks=8,16,64", "--packs=all", "--strategy=separate"});
  const json report = json::parse(exit.json);
  EXPECT_THAT(points_in(report["points"]), ElementsAre("8 1 1024", "16 1 1024"));
  EXPECT_EQ(report["points"][0]["boxes"], 16);
  EXPECT_THAT(exit.out, testing::AllOf(HasSubstr("cannot be merged"),
                                       HasSubstr("block 64: it gives the same boxes as 16")));
}

TEST(Advise, CutsAnAmrexMeshAgainAndSkipsWhatDoesNotFit) {
  const TemporaryFolder folder;
  const std::string small = folder.write("inputs", "amr.n_cell = 32 32\namr.max_grid_size = 8\n");
  const json report =
      json::parse(partita({"advise", small, "--blocks=32", "--set=measure.samples=1"}).json);
  EXPECT_EQ(report["points"].back()["boxes"], 1);
  EXPECT_THAT(report["advice"]["lines"], ElementsAre("amr.max_grid_size = 32"));

  const Exit exit = partita({"advise", small, "--set=amr.n_cell=8388608 8388608",
                             "--set=amr.max_grid_size=4194304", "--blocks=4194304"});
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out, HasSubstr("skipped: block 4194304: stencil needs about"));
}

TEST(Advise, NamesOnlyWhatItTimedAndWhatTheCodeWouldRead) {
  const TemporaryFolder folder;
  const auto advice_on = [&](const std::string& name, const std::string& text) {
    return json::parse(partita({"advise", folder.write(name, text), "--blocks=8", "--packs=all",
                                "--set=measure.samples=1"})
                           .json);
  };
  EXPECT_EQ(advice_on("small.yaml", "layout: {grid: {domain: [8, 8], box: 4}}")["advice"]["block"],
            4);
  const json report = advice_on(
      "inputs", "amr.n_cell = 32 32\namr.max_grid_size_x = 16\namr.blocking_factor = 16\n");
  EXPECT_EQ(report["points"][0]["boxes"], 16);
  EXPECT_THAT(report["advice"]["lines"],
              ElementsAre("amr.max_grid_size_x = 8", "amr.max_grid_size_y = 8"));
  EXPECT_THAT(report["notes"].dump(), HasSubstr("blocking_factor"));
}

TEST(Advise, RefusesBadLists) {
  for (const char* flag :
       {"--blocks=0", "--blocks=big", "--packs=some", "--strategy=tasks", "--budget=nan"})
    EXPECT_EQ(partita({"advise", "inputs/amr/tiny.yaml", flag}).status, 2) << flag;
}

TEST(Batch, AListGivesAStrategyForEachAndEveryPatternTakesOne) {
  const Exit exit = run_yaml(
      "layout: {grid: {domain: [20, 12], box: {min: 2, max: 7}}}\nworkloads: {euler: {kernel: "
      "lambda}}\n"
      "strategies: [{name: fused, label: packs, batch: [1, all]}, {name: padded, batch: [1, 5]},"
      " {name: team-per-box, batch: 3}, {name: team-per-row, batch: 2}]\n" +
      briefly);
  const std::map<std::string, double> answers = answers_of(exit);
  std::map<std::string, int> launches;
  const json report = json::parse(exit.json);
  for (const json& result : report["results"]) launches[result["id"]] = result["launches"];
  EXPECT_EQ(launches.at("euler/packs-batch=1/range/lambda"),
            launches.at("euler/padded-batch=1/range/lambda"));
  EXPECT_LT(launches.at("euler/packs-batch=all/range/lambda"),
            launches.at("euler/padded-batch=5/mdrange/lambda"));
  EXPECT_EQ(launches.size(), 8U);
  for (const auto& again : answers_of(run_yaml(report["case"].dump())))
    EXPECT_EQ(answers.count(again.first), 1U) << again.first;
}

}  // namespace
}  // namespace partita::test
