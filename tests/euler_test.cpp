// Every run checks its cells against the workload's oracle. The answers here are those of a
// dense, single-array program.
#include <nlohmann/json.hpp>

#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

const std::string two_ways = "strategies: [separate, fused]\npolicies: [range]\n";

Exit run_euler(const std::string& layout, const std::string& options, const std::string& rest) {
  return run_yaml(layout + "\nworkloads: {euler: {" + options + "}}\n" + rest + briefly);
}

void expect_both_kernels_right(const Exit& exit) {
  const auto answers = answers_of(exit);
  EXPECT_THAT(answers, testing::IsSupersetOf({testing::Key("euler/fused/range"),
                                              testing::Key("euler/fused/range/lambda")}))
      << exit.out;
}

TEST(Euler, KnownAnswersHoweverTheCellsAreCut) {
  struct Known {
    Box cells;
    int dimensions;
    bool periodic;
    double answer;
  };
  const Box cube = box_of_size({32, 32, 32});
  for (const auto& [cells, dimensions, periodic, answer] :
       {Known{{}, 3, false, 5.658396164178878},
        Known{box_of_size({1000, 1, 1}), 1, false, 8636.147365491311},
        Known{cube, 3, false, 275784.4713117276}, Known{cube, 3, true, 275820.2399026415},
        Known{box_of_size({256, 256, 1}), 2, true, 557759.7060544562}})
    expect_answer(run_euler(yaml_of(random_cut(cells, dimensions, 1)),
                            periodic ? "periodic: true" : "", two_ways),
                  "euler", answer);
}

TEST(Euler, UnderEveryVariant) {
  expect_answer(run_euler(yaml_of(random_cut({{-4, -4, 0}, {4, 4, 0}}, 2, 2)), "", every_variant),
                "euler", 677.6710527116464);
}

TEST(Euler, RaggedLayoutsWithHolesAndWraps) {
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const int dimensions = 1 + seed % 3;
    const Box domain = random_domain(random, dimensions, 14);
    const std::string periodic = seed % 2 == 0 ? "true" : "[true]";
    expect_both_kernels_right(run_euler(yaml_of(random_cut(domain, dimensions, seed, 20)),
                                        "periodic: " + periodic, two_ways));
  }
}

// The chain cuts these into several tiles.
TEST(Euler, BoxesLargerThanATile) {
  for (const char* domain : {"[3000]", "[75, 45]", "[70, 41, 5]"})
    expect_both_kernels_right(run_euler(
        std::string("layout: {grid: {box: 3000, domain: ") + domain + "}}", "", two_ways));
}

TEST(Euler, TheTunedKernelIsAChainWithOnePolicy) {
  const Exit exit = run_euler("layout: {grid: {domain: [8, 8], box: 4}}", "",
                              "strategies: fused\npolicies: team\n");
  expect_both_kernels_right(exit);
  EXPECT_EQ(answers_of(exit).count("euler/fused/team"), 0);
  EXPECT_THAT(exit.out, testing::HasSubstr("tuned kernel, a chain:"));
}

TEST(Euler, NestedLevelsDifferOnlyIfCoupled) {
  const std::string layout = "layout: {amr: {domain: [8, 8], levels: 3, box: {min: 4, max: 8}}}";
  const auto coupled = answers_of(run_euler(layout, "levels: coupled", every_variant));
  const auto apart = answers_of(run_euler(layout, "", two_ways));
  EXPECT_GT(std::abs(coupled.at("euler/fused/range") - apart.at("euler/fused/range")), 1e-3);
}

TEST(Euler, CoupledWithoutItsFinestLevel) {
  expect_both_kernels_right(
      run_euler("layout: {amr: {domain: [8, 8], levels: 3, box: {min: 4, max: 8}}, levels: [0, 1]}",
                "levels: coupled", two_ways));
}

TEST(Euler, ALevelAloneHasNothingToCouple) {
  const auto answers_by_level = [](const std::string& levels) {
    const Exit exit = run_yaml(
        "layout: {amr: {domain: [8, 8], levels: 3, box: {min: 4, max: 8}}}\n"
        "measure: {samples: 1, steps: 1, phases: false}\n"
        "workloads: {euler: {levels: " +
        levels + "}}\n" + two_ways);
    const auto report = nlohmann::json::parse(exit.json);
    std::vector<double> answers;
    for (const auto& level : report.at("verdicts").at(0).at("levels"))
      answers.push_back(level.at("results").at(0).at("answer"));
    return answers;
  };
  const std::vector<double> apart = answers_by_level("independent");
  ASSERT_EQ(apart.size(), 3);
  EXPECT_THAT(answers_by_level("coupled"), testing::Pointwise(testing::DoubleNear(1e-8), apart));
}

TEST(Euler, CoupledLeavesOfADeck) {
  const std::string deck = std::filesystem::absolute("tests/data/athena/polar.athinput");
  expect_both_kernels_right(run_euler("layout: {file: " + deck + "}", "levels: coupled", two_ways));
}

TEST(Euler, ConservativeLevelsUnderEveryVariant) {
  const std::string layout = "layout: {amr: {domain: [8, 8], levels: 3, box: {min: 4, max: 8}}}";
  const Exit exit = run_euler(layout, "levels: conservative", every_variant);
  expect_both_kernels_right(exit);
  const auto coupled = answers_of(run_euler(layout, "levels: coupled", two_ways));
  EXPECT_GT(std::abs(answers_of(exit).at("euler/fused/range") - coupled.at("euler/fused/range")),
            1e-3);
}

TEST(Euler, ConservativeLeavesOfADeck) {
  const std::string deck = std::filesystem::absolute("tests/data/athena/polar.athinput");
  expect_both_kernels_right(
      run_euler("layout: {file: " + deck + "}", "levels: conservative", two_ways));
}

TEST(Euler, AShareRunsAlone) {
  const Exit exit = run_euler("layout: {grid: {domain: [16, 16], box: 4}, share: {ranks: 3}}",
                              "periodic: true", two_ways);
  expect_both_kernels_right(exit);
  EXPECT_THAT(exit.out, testing::HasSubstr("come from a stand-in buffer"));
}

TEST(Euler, InspectCountsTheTasksThatARunLaunches) {
  const TemporaryFolder folder;
  const std::string input =
      folder.write("case.yaml", "layout: {grid: {domain: [8, 8], box: 4}}\nworkloads: euler\n" +
                                    two_ways + briefly);
  // Each box has a reduction, and twice an exchange, primitives, two fluxes and an update.
  EXPECT_THAT(partita({"inspect", input, "--parts", "2"}).out, testing::HasSubstr("45 tasks"));
  EXPECT_THAT(partita({"run", input}).json, testing::HasSubstr("\"launches\": 45"));
}

}  // namespace
}  // namespace partita::test
