// Running part of a layout: some levels, smaller boxes, or one rank's share.
#include <nlohmann/json.hpp>

#include "miniapp/input/case.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string four_parts = "layout: {parts: {sizes: [10, 40, 20, 30]}}\n";
const std::string amr_layout =
    "layout: {amr: {domain: [16, 16], levels: 3, box: {min: 4, max: 16}}}\n";

Exit run_with(const std::string& yaml, const std::string& setting) {
  const TemporaryFolder folder;
  return partita({"run", folder.write("case.yaml", yaml + briefly), "--set", setting});
}

Layout selected(const std::string& yaml, const Names& overrides) {
  return resolve_case(parse_yaml(yaml, "test"), "test", overrides, built_in_catalogue()).layout;
}

TEST(Selection, TheSharesOfAllRanksAddUpToTheWhole) {
  const std::string yaml =
      "layout: {boxes: [{lo: [-4, -4], hi: [4, 4]}], max_box: 2}\n"
      "workloads: [triad, {name: sieve, to: 72520, from: 3}]\n";
  double triad = 0;
  double primes = 0;
  for (const std::string rank : {"0", "1"}) {
    const auto answers = answers_of(run_with(yaml, "layout.share={ranks: 2, rank: " + rank + "}"));
    triad += answers.at("triad/fused/team");
    primes += answers.at("sieve/fused/team");
  }
  EXPECT_NEAR(triad, 258.1585804344590, 1e-10);
  EXPECT_EQ(primes, 7172);
}

TEST(Selection, AShareKeepsItsHaloWorkAndSaysHow) {
  const Exit exit = run_with(amr_layout + R"(
workloads:
  - {name: stencil, label: copy, levels: coupled, radius: 2}
  - {name: stencil, label: direct, levels: coupled, radius: 2, halo: direct}
  - spread
)",
                             "layout.share=3");
  expect_answer(exit, "direct", answers_of(exit).at("copy/separate/range"));
  EXPECT_THAT(exit.out, HasSubstr("stand-in buffer"));

  // A lone box packs, posts, waits, unpacks and updates.
  const json alone =
      json::parse(run_with(four_parts + "workloads: stencil\n", "layout.share=4").json);
  EXPECT_EQ(alone["layout"]["partitions"], 1);
  EXPECT_EQ(alone["results"][0]["launches"], 5);
}

TEST(Selection, AShareOfEulerOrOfADescribedStepPacksAndUnpacksItsMessages) {
  const std::string workloads = R"(
workloads:
  - {name: euler, levels: coupled, periodic: true}
  - name: step
    fields: {a: 2, b: 2}
    kernels:
      - {exchange: [a]}
      - {name: mix, reads: [{field: a, width: 1}], writes: [b]}
      - {exchange: [b], corners: true}
      - {name: back, reads: [{field: b, width: 1}], writes: [a]}
)";
  const Exit exit = run_with(amr_layout + workloads, "layout.share=3");
  EXPECT_EQ(answers_of(exit).count("step/separate/range/lambda"), 1U);
  EXPECT_THAT(exit.out, HasSubstr("stand-in buffer"));

  // One box, whose neighbours are all another rank's: each of the two stages packs, and unpacks.
  const json alone =
      json::parse(run_with(four_parts + "workloads: {euler: {kernel: tuned}}\nstrategies: fused\n",
                           "layout.share=4")
                      .json);
  const json whole =
      json::parse(run_with(four_parts + "workloads: {euler: {kernel: tuned}}\nstrategies: fused\n",
                           "layout.parts.sizes=[40]")
                      .json);
  EXPECT_GE(alone["results"][0]["launches"].get<int>(),
            whole["results"][0]["launches"].get<int>() + 2 * 2);
}

TEST(Selection, TheModelOfRanksFollowsTheUsersMapping) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("case.yaml", four_parts + "ranks: {mapping: [0, 1, 1, 1]}\n");
  const json model =
      json::parse(partita({"inspect", file, "--ranks=2", "--set=layout.max_box=10"}).json)["model"];
  EXPECT_EQ(model["partitioner"], "mapping");
  EXPECT_NEAR(model["forecasts"][0]["imbalance"], 90.0 / 50 - 1, 1e-12);
  EXPECT_THAT(partita({"inspect", file, "--ranks=1"}).errors,
              HasSubstr("case.yaml:2: ranks.mapping"));
}

TEST(Selection, TheHeaviestRankOfTheUsersMapping) {
  EXPECT_EQ(selected(four_parts, {"layout.share={ranks: 3, mapping: [2, 0, 2, 2]}"}).cells(), 60);
  for (const char* text :
       {"2 0 2 2", "rank\r\n2\r\n0\r\n\r\n2\r\n2 # last\r\n",
        "\xEF\xBB\xBF"
        "2;0;2;2",
        "(DistributionMapping\nm_pmap[0] = 2\nm_pmap[1] = 0\nm_pmap[2] = 2\nm_pmap[3] = 2\n)\n"}) {
    const TemporaryFolder folder;
    const std::string share =
        "layout.share={ranks: 3, mapping: '" + folder.write("map", text) + "'}";
    EXPECT_EQ(selected(four_parts, {share}).share()->own, (std::vector{0, 2, 3})) << text;
  }
}

TEST(Selection, ChoppingChangesNoAnswer) {
  const std::string yaml = amr_layout + "workloads: {stencil: {levels: coupled}}\n";
  const double whole = answers_of(run_with(yaml, "policies=range")).at("stencil/fused/range");
  expect_answer(run_with(yaml, "layout.max_box=[5, 3]"), "stencil", whole);
  const Layout chopped = selected(amr_layout, {"layout.max_box=[5, 3]"});
  for (const Partition& partition : chopped.partitions())
    EXPECT_TRUE(partition.box.extent(0) <= 5 && partition.box.extent(1) <= 3);
}

TEST(Selection, SomeLevels) {
  const std::vector<Level> all = selected(amr_layout, {}).levels();
  EXPECT_EQ(selected(amr_layout, {"layout.levels=[0, 2]"}).cells(), all[0].cells + all[2].cells);
}

TEST(Selection, ErrorsNameTheCause) {
  for (const auto& [setting, cause] : std::map<std::string, std::string>{
           {"layout.levels=3", "level 3, which has no boxes"},
           {"layout.max_box=[2, 2]", "one for each of the layout's dimensions"},
           {"layout.share={ranks: 2, rank: 2}", "layout.share.rank"},
           {"layout.share={ranks: 2, rank: 1, mapping: [0, 0, 0, 0]}", "that rank has no boxes"},
           {"layout.share={ranks: 2, mapping: [0, 1]}", "2 boxes, but the layout has 4"},
           {"layout.domain={lo: [0], hi: [9]}", "goes with 'boxes' or 'file' only"}}) {
    const Exit exit = run_with(four_parts, setting);
    EXPECT_EQ(exit.status, 2) << setting;
    EXPECT_THAT(exit.errors, HasSubstr(cause));
  }
}

TEST(Selection, ARefusalForMemorySuggestsAShare) {
  const Exit exit =
      run_with("layout: {grid: {domain: [8192, 8192, 8192], box: 256}}\n", "workloads=triad");
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.errors, HasSubstr("--set layout.share.ranks="));
}

TEST(Selection, AnExportedCaseGivesTheSameAnswers) {
  const TemporaryFolder folder;
  folder.write("grids", "((0,0) (15,7))\n3\n((0,0) (3,7))\n((4,0) (7,7))\n((8,0) (11,7))\n");
  const std::string original = folder.write(
      "case.yaml",
      "layout: {file: grids, share: 2}\nworkloads: {stencil: {periodic: true}}\n" + briefly);
  ASSERT_EQ(partita({"inspect", original, "--case", folder.path("boxes.yaml")}).status, 0);
  EXPECT_THAT(folder.read("boxes.yaml"), HasSubstr("domain: {lo: [0, 0], hi: [15, 7]}"));
  expect_answer(partita({"run", folder.path("boxes.yaml")}), "stencil",
                answers_of(partita({"run", original})).at("stencil/fused/range"));
}

TEST(Selection, GivenCostsSteerThePartitionersAndTheModel) {
  const TemporaryFolder folder;
  const std::string table =
      folder.write("boxes.csv", "lo,hi,cost\n0,9,6\n10,19,1\n20,29,2\n30,39,3\n");
  const auto imbalance = [&](const std::string& cost) {
    const Exit exit = partita({"inspect", table, "--ranks=2", "--parts=2",
                               "--set=ranks.partitioner=knapsack", "--set=ranks.cost=" + cost});
    return json::parse(exit.json);
  };
  EXPECT_EQ(imbalance("given")["model"]["forecasts"][0]["imbalance"], 0);
  EXPECT_EQ(imbalance("given")["graph"]["partitioners"][1]["loads"], json::parse("[6, 6]"));
  const std::string layout = "layout: {file: '" + table + "'}\n";
  EXPECT_EQ(selected(layout, {"layout.share={ranks: 2, rank: 0, partitioner: knapsack}"}).size(),
            1);
  EXPECT_EQ(
      selected(layout, {"layout.share={ranks: 2, rank: 0, partitioner: knapsack, cost: cells}"})
          .size(),
      2);
  EXPECT_EQ(selected(layout, {"layout.max_box=5"})[0].cost, 3);
  EXPECT_THAT(run_with(four_parts, "ranks.cost=given").errors, HasSubstr("have no costs"));
  EXPECT_THAT(
      run_with("layout: {boxes: [{lo: 0, hi: 1, cost: 2}, {lo: 2, hi: 3}]}\n", "instances=1")
          .errors,
      HasSubstr("some boxes have a cost and some have none"));
}

TEST(Selection, EachLevelCanBeBalancedOnItsOwn) {
  const TemporaryFolder folder;
  const std::string table =
      folder.write("boxes.csv", "level,lo,hi\n0,0,7\n1,0,7\n0,8,15\n1,8,15\n");
  const auto level_imbalances = [&](const std::string& balance) {
    const Exit exit = partita({"inspect", table, "--ranks=2",
                               "--set=ranks={partitioner: round-robin, balance: " + balance + "}"});
    return json::parse(exit.json)["model"]["forecasts"][0]["level_imbalances"];
  };
  EXPECT_EQ(level_imbalances("total"), json::parse("[1, 1]"));
  EXPECT_EQ(level_imbalances("levels"), json::parse("[0, 0]"));
}

TEST(Selection, FacesMakeSmallBoxesWeighMore) {
  // By faces the boxes weigh 608, 308, 308, 308 and 308.
  const std::string yaml =
      "layout: {parts: {sizes: [400, 100, 100, 100, 100]}}\nworkloads: triad\n";
  const auto cells_of_rank_0 = [&](const std::string& cost) {
    const Exit exit = run_with(
        yaml, "layout.share={ranks: 2, rank: 0, partitioner: knapsack, cost: " + cost + "}");
    return json::parse(exit.json)["layout"]["cells"];
  };
  EXPECT_EQ(cells_of_rank_0("cells"), 400);
  EXPECT_EQ(cells_of_rank_0("faces"), 500);
}

TEST(Selection, TheModelCountsMessagesAndBytes) {
  const TemporaryFolder folder;
  const Exit exit = partita(
      {"inspect", folder.write("case.yaml", "layout: {grid: {domain: [16, 16, 16], box: 8}}"),
       "--ranks", "8", "--latency", "1", "--bandwidth", "1536", "--cell-rate", "256"});
  const json forecast = json::parse(exit.json)["model"]["forecasts"][0];
  EXPECT_EQ(forecast["messages"], 8 * 3);
  EXPECT_EQ(forecast["halo_bytes"], 8 * 3 * 64 * 8);
  EXPECT_EQ(forecast["predicted_seconds"], 3 + 1 + 2);
  EXPECT_THAT(exit.out, HasSubstr("A model, not a measurement"));
}

}  // namespace
}  // namespace partita::test
