#include <csignal>
#include <nlohmann/json.hpp>

#include "miniapp/backend/machine.hpp"
#include "tests/late_workload.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string two_levels = R"(
layout:
  boxes:
    - {lo: [0, 0], hi: [7, 7]}
    - {lo: [8, 0], hi: [15, 7]}
    - {lo: [4, 4], hi: [11, 9], level: 1}
    - {lo: [12, 4], hi: [13, 9], level: 1}
measure: {samples: 3, steps: 2}
)";

json result_called(const json& report, const std::string& id) {
  for (const char* list : {"results", "references"})
    for (const json& result : report[list])
      if (result["id"] == id) return result;
  ADD_FAILURE() << "no result " << id;
  return {};
}

TEST(Report, JsonHasTheDocumentedFields) {
  const Exit exit = run_yaml(two_levels + "workloads: [triad, stencil, {name: sieve, to: 1e4}]");
  const json report = json::parse(exit.json);
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["partial"], false);
  EXPECT_EQ(report["machine"]["backend"], build().backend);
  EXPECT_EQ(report["layout"]["cells"], 188);
  EXPECT_EQ(report["layout"]["levels"][1]["boxes"], 2);
  // The tuned kernels, two lambdas, and the patterns that the sieve skips.
  EXPECT_EQ(report["results"].size() + report["skipped"].size(), 3U * 5 * 3 + 2 * 17 + 4);
  EXPECT_EQ(result_called(report, "sieve/fused/team")["answer"].dump(), "1229");
  EXPECT_EQ(result_called(report, "stencil/separate/range")["launches"], 8);
  EXPECT_GT(result_called(report, "stencil/instances/range")["balance"]["predicted_seconds"], 0);
  EXPECT_GT(result_called(report, "triad/empty-launch")["seconds"]["median"], 0);
  if (build().kokkos_kernels) {
    EXPECT_EQ(result_called(report, "triad/kokkos-kernels")["verified"], true);
  }

  const json fused = result_called(report, "stencil/fused/team");
  EXPECT_EQ(fused["options"]["halo"], "copy");
  EXPECT_EQ(fused["launches"], 2);
  EXPECT_EQ(fused["seconds"]["samples"].size(), 3U);
  EXPECT_LE(fused["seconds"]["low"], fused["seconds"]["median"]);
  EXPECT_LE(fused["speedup"]["median"], fused["speedup"]["high"]);
  EXPECT_THAT(fused["baseline"], testing::StartsWith("stencil/separate/"));
  EXPECT_TRUE(fused["phase_seconds"].contains("halo") && fused["phase_seconds"].contains("update"));

  const json level = report["verdicts"][1]["levels"][1];
  EXPECT_EQ(level["level"], 1);
  EXPECT_EQ(result_called(level, "stencil/separate/range")["launches"], 4);
  EXPECT_THAT(exit.out, testing::StartsWith("  time of "));
  EXPECT_THAT(exit.out, HasSubstr("\n    level 1 alone "));
  EXPECT_EQ(report["verdicts"][0]["library"], "triad/fused/range/lambda");
}

TEST(Report, TheResolvedCaseRunsAgainUnchanged) {
  const json first = json::parse(
      run_yaml("layout: {grid: {domain: [40, 30], box: {min: 3, max: 9}}}\nworkloads: stencil\n" +
               briefly)
          .json);
  const json second = json::parse(run_yaml(first["case"].dump()).json);
  EXPECT_EQ(first["case"], second["case"]);
  EXPECT_EQ(first["layout"], second["layout"]);
  EXPECT_EQ(first["case"]["workloads"][0]["radius"], 1);
}

TEST(Report, ThePictureHasTheBoxesOfOnePlaneInCoarseCells) {
  const json picture = json::parse(run_yaml(briefly + R"(
layout:
  share: {ranks: 3, mapping: [0, 1, 2]}
  boxes:
    - {lo: [0, 0, 0], hi: [7, 7, 3]}
    - {lo: [0, 0, 4], hi: [7, 7, 7]}
    - {lo: [2, 4, 10], hi: [5, 8, 13], level: 1}
workloads: triad
)")
                                       .json)["picture"];
  EXPECT_EQ(picture["coloured_by"], "rank");
  EXPECT_EQ(picture["boxes"], json::parse("[[0, 1, 0, 0, 8, 8], [1, 2, 1, 2, 3, 4.5]]"));
}

TEST(Report, CsvKeepsTheUsersNamesAsText) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("case.yaml", two_levels + R"(workloads: [{name: triad, label: '=SUM(1,"2")'}])");
  ASSERT_EQ(partita({"run", file, "--csv", folder.path("out.csv")}).status, 0);
  EXPECT_THAT(folder.read("out.csv"), testing::StartsWith("id,kind,workload,strategy,policy,"));
  EXPECT_THAT(folder.read("out.csv"),
              HasSubstr("\n\"'=SUM(1,\"\"2\"\")/fused/team\",result,triad,fused,team,"));
}

TEST(Report, TheTraceHasARowForEachInstance) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("case.yaml", two_levels + "workloads: stencil\npolicies: range\ninstances: 2");
  const json report =
      json::parse(partita({"run", file, "--trace", folder.path("trace.json")}).json);
  const json trace = json::parse(folder.read("trace.json"));
  std::map<int, std::string> names;
  std::map<std::string, std::multiset<int>> rows;
  for (const json& event : trace["traceEvents"]) {
    if (event["name"] == "process_name") names[event["pid"]] = event["args"]["name"];
    if (event["ph"] == "X") rows[names[event["pid"]]].insert(event["tid"].get<int>());
  }
  const std::multiset<int>& spread = rows["stencil/instances/range"];
  EXPECT_EQ(spread.size(), 8U);
  EXPECT_EQ(*spread.rbegin(),
            result_called(report, "stencil/instances/range")["variant"]["instances"]);
  EXPECT_EQ(rows["stencil/fused/range"].size(), 2U);
}

TEST(Report, AnInterruptedRunWritesWhatHadFinished) {
  const Catalogue catalogue = with_late_workload([] {
    // Twice, as `timeout` sends it.
    for (int n = 0; n < 2; ++n) EXPECT_EQ(std::raise(SIGTERM), 0);
  });
  const Exit exit = run_yaml(two_levels + "workloads: [triad, late, stencil]", catalogue);
  EXPECT_EQ(exit.status, 128 + SIGTERM);
  const json report = json::parse(exit.json);
  EXPECT_EQ(report["partial"], true);
  EXPECT_EQ(result_called(report, "triad/fused/team")["seconds"]["samples"].size(), 3U);
  EXPECT_THAT(exit.out, HasSubstr("PARTIAL"));
}

TEST(Report, MoreInstancesThanThreadsAreCutDownAndSaidSo) {
  const Exit exit = run_yaml(two_levels +
                             "workloads: stencil\ninstances: 300\npolicies: range\nstrategies: "
                             "[{name: instances, join: edges, feed: " +
                             (build().gpu ? "one" : "threads") + "}]");
  EXPECT_EQ(
      result_called(json::parse(exit.json), "stencil/instances/range")["variant"]["instances"],
      build().gpu ? 300 : std::min(300, most_host_instances()));
  EXPECT_EQ(exit.out.find("300 instances were asked for") != std::string::npos,
            !build().gpu && most_host_instances() < 300);
}

TEST(Inspect, ReportsOverlapsAndSucceeds) {
  const TemporaryFolder folder;
  const Exit exit =
      partita({"inspect", folder.write("boxes", "(3 0\n((0) (9))\n((10) (10))\n((8) (9)))")});
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.out, HasSubstr("boxes:4: box (8) to (9) overlaps"));
  const json level = json::parse(exit.json)["layout"]["levels"][0];
  EXPECT_EQ(level["overlaps"], 1);
  EXPECT_EQ(level["median_cells"], 2);
  EXPECT_EQ(level["most_neighbours"], 2);
}

TEST(Inspect, WritesBoxesThatReadBackAsTheSameLayout) {
  const TemporaryFolder folder;
  const Exit first = partita(
      {"inspect", folder.write("case.yaml", two_levels), "--boxes", folder.path("boxes.csv")});
  EXPECT_THAT(folder.read("boxes.csv"),
              testing::StartsWith("level,lo_i,lo_j,hi_i,hi_j\n0,0,0,7,7\n"));
  EXPECT_EQ(json::parse(partita({"inspect", folder.path("boxes.csv")}).json)["layout"],
            json::parse(first.json)["layout"]);
}

TEST(Inspect, ModelsBoxesThatAreTooLargeToRun) {
  const TemporaryFolder folder;
  const Exit exit =
      partita({"inspect",
               folder.write("case.yaml", "layout: {grid: {domain: [4096, 2048, 2048], box: 2048}}"),
               "--parts", "2", "--ranks", "2"});
  EXPECT_EQ(exit.status, 0) << exit.errors;
  EXPECT_THAT(exit.out, HasSubstr("67.1 MB"));
}

TEST(Inspect, ComparesPartitionersAndWritesTheGraph) {
  const TemporaryFolder folder;
  const Exit exit = partita(
      {"inspect", folder.write("case.yaml", two_levels + "workloads: {stencil: {levels: coupled}}"),
       "--parts", "2", "--dot", folder.path("graph.dot")});
  EXPECT_EQ(json::parse(exit.json)["graph"]["partitioners"].size(), 4U);
  EXPECT_THAT(
      folder.read("graph.dot"),
      testing::AllOf(HasSubstr("average down 0"), HasSubstr("t0 -> t4;"), HasSubstr("dashed")));
}

}  // namespace
}  // namespace partita::test
