#include <nlohmann/json.hpp>

#include "miniapp/advise/advice.hpp"
#include "miniapp/backend/machine.hpp"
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
  // The deck's own block is 16 x 8, with packs of 2.
  const Names points{"8 1 1216",        "8 8 1216",  "8 \"all\" 1216",
                     "11 1 1408",       "11 2 1408", "11 8 1408",
                     "11 \"all\" 1408", "16 1 1792", "16 \"all\" 1792"};
  const Names in_one_pack{"8 \"all\" 1216", "11 \"all\" 1408", "16 \"all\" 1792"};
  EXPECT_EQ(points_in(report["points"]), build().gpu ? points : in_one_pack);
  EXPECT_EQ(points_in(report["library_points"]), points);
  EXPECT_EQ(points_in(report["chain_points"]), in_one_pack);
  EXPECT_EQ(report["workload"], "euler");
  EXPECT_EQ(report["advice"]["strategy"], build().gpu ? "padded" : "box-loop");
  EXPECT_EQ(report["points"][0]["ghost_overhead"], 3.0);
  EXPECT_THAT(report["skipped"][0]["reason"], HasSubstr("is 12, which does not divide"));
}

struct MadePoint {
  int size;
  int pack;
  double seconds;
};

// On times that are made up. It points into `sweep`.
Advice advice_on(Sweep& sweep, const std::vector<MadePoint>& points) {
  Series& series = sweep.series.front();
  series.points.clear();
  for (const auto& [size, pack, seconds] : points)
    series.points.push_back({&sweep.sizes.at(size), pack, Policy::range, std::vector(6, seconds)});
  return advise(sweep, series);
}

Names names_of(const Sweep& sweep) {
  Names names;
  for (const BlockSize& size : sweep.sizes) names.push_back(size.name);
  return names;
}

TEST(Advise, ChangesADeckOnlyForAClearGain) {
  const TemporaryFolder folder;
  Sweep sweep =
      plan_sweep({folder.write("corner.in", deck_with_a_fine_corner), {}, {8, 16}, {}, "fused"},
                 built_in_catalogue());
  ASSERT_THAT(names_of(sweep), ElementsAre("8", "16x8", "16"));
  constexpr int all = all_boxes_in_a_pack;

  const Advice larger = advice_on(sweep, {{1, 2, 3}, {2, 2, 2}, {2, all, 1}, {0, 1, 1.04}});
  EXPECT_EQ(larger.text,
            "With the library, take block 16 with one pack for all: a step takes 1.00 s. That is "
            "3.00 times as fast as with block 16x8 with packs of 2.");
  EXPECT_THAT(larger.lines, ElementsAre("<parthenon/meshblock>", "nx1 = 16", "nx2 = 16",
                                        "<parthenon/mesh>", "pack_size = -1"));
  EXPECT_EQ(larger.close.size(), 1U);

  const Advice same = advice_on(sweep, {{1, 2, 1.04}, {1, all, 1.02}, {2, all, 1}});
  EXPECT_THAT(same.text, HasSubstr("keep block 16x8 with packs of 2"));
  EXPECT_THAT(same.lines, testing::IsEmpty());
  EXPECT_THAT(advice_on(sweep, {{1, 2, 2}, {1, all, 1.02}, {2, all, 1}}).lines,
              ElementsAre("<parthenon/mesh>", "pack_size = -1"));

  EXPECT_THAT(advice_on(sweep, {{1, 2, 1.1}, {0, 2, 1}}).text,
              HasSubstr("only because it refines fewer cells: 1,216 against 1,408."));
  EXPECT_THAT(advice_on(sweep, {{1, 2, 2}, {0, 2, 1}}).text, HasSubstr("partly because"));
}

TEST(Advise, NamesEachSizeOnce) {
  const TemporaryFolder folder;
  const std::string columns = folder.write(
      "inputs", "amr.n_cell = 64 64 64\namr.max_grid_size = 16\namr.no_box_split_dir = 2\n");
  EXPECT_THAT(names_of(plan_sweep({columns, {}, {}, {}, ""}, built_in_catalogue())),
              ElementsAre("8", "16x16x64", "32", "64"));
}

TEST(Advise, TimesAShareOfWhatIsTooLargeForItsBudget) {
  const Exit exit = partita({"advise", "inputs/decks/three-levels.athinput", "--blocks=16",
                             "--set=workloads=stencil", "--budget=0.001"});
  const json report = json::parse(exit.json);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("for the busiest of"));
  EXPECT_EQ(report["advice"]["block"], 16);
  EXPECT_EQ(report["advice"]["strategy"], "padded");
  EXPECT_EQ(report["points"].back()["policy"], "range");
  EXPECT_LT(report["points"].back()["boxes"], 1000);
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
  Sweep sweep = plan_sweep({small, {}, {32}, {}, ""}, built_in_catalogue());
  EXPECT_THAT(advice_on(sweep, {{0, 1, 2}, {1, 1, 1}}).lines,
              ElementsAre("amr.max_grid_size = 32"));

  const Exit exit = partita({"advise", small, "--set=amr.n_cell=8388608 8388608",
                             "--set=amr.max_grid_size=4194304", "--blocks=4194304"});
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out, HasSubstr("skipped: block 4194304: stencil needs about"));
}

TEST(Advise, NamesOnlyWhatItTimedAndWhatTheCodeWouldRead) {
  const TemporaryFolder folder;
  const auto report_on = [&](const std::string& name, const std::string& text) {
    return json::parse(partita({"advise", folder.write(name, text), "--blocks=8", "--packs=all",
                                "--set=measure.samples=1"})
                           .json);
  };
  EXPECT_EQ(report_on("small.yaml", "layout: {grid: {domain: [8, 8], box: 4}}")["advice"]["block"],
            4);
  const json report = report_on(
      "inputs", "amr.n_cell = 32 32\namr.max_grid_size_x = 16\namr.blocking_factor = 16\n");
  EXPECT_EQ(report["points"][0]["boxes"], 16);
  Sweep sweep = plan_sweep({folder.path("inputs"), {}, {8}, {}, ""}, built_in_catalogue());
  EXPECT_THAT(advice_on(sweep, {{0, 1, 1}, {1, 1, 2}}).lines,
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
