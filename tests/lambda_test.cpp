// The `kernel` option, and the usual patterns as strategies.
#include <nlohmann/json.hpp>

#include "miniapp/backend/machine.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string small_grid = "layout: {grid: {domain: [24, 20, 12], box: {min: 4, max: 9}}}\n";

// The ids in one of the report's lists, each with the value of `field`.
std::map<std::string, json> by_id(const Exit& exit, const char* list, const char* field) {
  std::map<std::string, json> found;
  const json report = json::parse(exit.json);
  for (const json& entry : report[list]) found[entry["id"]] = entry[field];
  return found;
}

TEST(Lambda, RunsUnderTheLibrarysStrategiesAndTheUsualPatterns) {
  const Exit exit = run_yaml(small_grid + briefly + "workloads: {stencil: {kernel: lambda}}");
  EXPECT_FALSE(answers_of(exit).empty());
  std::map<std::string, json> expected;
  for (const std::string name :
       {"fused/range", "padded/range", "padded/mdrange", "team-per-box/team", "team-per-row/team"})
    expected["stencil/" + name + "/lambda"] = "lambda";
  for (const std::string strategy : {"stencil/separate/", "stencil/instances/", "stencil/graph/"})
    for (const char* policy : {"range/lambda", "mdrange/lambda", "team/lambda"})
      expected[strategy + policy] = "lambda";
  if (!build().gpu) expected["stencil/tasks/range/lambda"] = "lambda";
  EXPECT_EQ(by_id(exit, "results", "kernel"), expected);

  auto shapes = by_id(exit, "results", "shape");
  EXPECT_GT(shapes["stencil/team-per-box/team/lambda"]["team"], 0);
  EXPECT_THAT(shapes["stencil/padded/mdrange/lambda"]["tile"],
              testing::MatchesRegex("[0-9]+x[0-9]+x[0-9]+x[0-9]+"));
  EXPECT_THAT(exit.out, testing::ContainsRegex("separate/mdrange/lambda +tile=[0-9]"));
}

TEST(Lambda, BothKernelsRunByDefaultEachAgainstItsOwnBaseline) {
  const std::string rest = "strategies: [separate, fused, team-per-box]\npolicies: mdrange\n";
  const Exit exit = run_yaml(small_grid + briefly + rest + "workloads: triad");
  EXPECT_EQ(by_id(exit, "results", "baseline"),
            (std::map<std::string, json>{
                {"triad/separate/mdrange", "triad/separate/mdrange"},
                {"triad/fused/mdrange", "triad/separate/mdrange"},
                {"triad/separate/mdrange/lambda", "triad/separate/mdrange/lambda"},
                {"triad/fused/range/lambda", "triad/separate/mdrange/lambda"},
                {"triad/team-per-box/team/lambda", "triad/separate/mdrange/lambda"}}));
  EXPECT_THAT(exit.out, testing::ContainsRegex("verdict: [^\n]*fused/range/lambda"));
  EXPECT_EQ(by_id(exit, "references", "verified")["triad/box-loop/lambda"] == true, !build().gpu);

  const Exit tuned = run_yaml(small_grid + briefly + rest + "workloads: {triad: {kernel: tuned}}");
  EXPECT_EQ(by_id(tuned, "results", "kernel").size(), 2U);
  EXPECT_THAT(by_id(tuned, "skipped", "reason")["triad/team-per-box/team"],
              HasSubstr("takes a lambda"));
}

TEST(Lambda, PaddingIsSkippedBeyondTwentyTimesTheWork) {
  const auto run = [](const std::string& sizes) {
    return run_yaml("layout: {parts: {sizes: [" + sizes +
                    "]}}\nworkloads: triad\nstrategies: padded\n" + briefly);
  };
  std::string sizes = "10000";
  for (int part = 1; part < 20; ++part) sizes += ", 1";
  EXPECT_EQ(by_id(run(sizes), "results", "verified").size(), 2U);
  EXPECT_THAT(by_id(run(sizes + ", 1"), "skipped", "reason")["triad/padded/range/lambda"],
              HasSubstr("21.0 times the work"));
}

TEST(Lambda, OfHaloDirectIsAChainWithOnePolicyAndNoneOfTheUsualPatterns) {
  const std::string start = small_grid + briefly + "strategies: [fused, team-per-row]\n";
  const Exit both = run_yaml(start + "workloads: {stencil: {halo: direct}}");
  EXPECT_THAT(both.out, HasSubstr("lambda kernel, a chain:"));
  const auto answers = answers_of(both);
  EXPECT_EQ(answers.count("stencil/fused/range/lambda"), 1U);
  EXPECT_EQ(answers.count("stencil/fused/team/lambda"), 0U);
  EXPECT_EQ(answers.count("stencil/fused/team"), 1U);
  EXPECT_THAT(by_id(run_yaml(start + "workloads: {stencil: {halo: direct, kernel: lambda}}"),
                    "skipped", "reason")["stencil/team-per-row/range/lambda"],
              HasSubstr("and not a chain"));
}

TEST(Lambda, TakesNoShape) {
  const std::string start = small_grid + briefly + "strategies: fused\npolicies: range\n";
  const Exit shaped = run_yaml(start + "workloads: {triad: {kernel: lambda, shape: {cells: 64}}}");
  EXPECT_EQ(shaped.status, 2);
  EXPECT_THAT(shaped.errors, HasSubstr("workloads.triad.shape is for the tuned kernel"));
}

TEST(Lambda, CanBeTunedAmongStrategies) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("case.yaml", small_grid + briefly + "workloads: {triad: {kernel: lambda}}");
  const Exit tuning = partita({"tune", file, "--budget", "0.5", "-o", folder.path("tuned.yaml")});
  ASSERT_EQ(tuning.status, 0) << tuning.errors;
  const json winner = json::parse(tuning.json)["tuned"][0]["winner"];
  EXPECT_EQ(by_id(partita({"run", folder.path("tuned.yaml")}), "results",
                  "verified")["triad/" + winner["strategy"].get<std::string>() + "/" +
                              winner["policy"].get<std::string>() + "/lambda"],
            true);
}

}  // namespace
}  // namespace partita::test
