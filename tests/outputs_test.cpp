// No output destroys an input or another output, and an export says all that its case did.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/late_workload.hpp"
#include "tests/layout_support.hpp"
#include "tests/random_layouts.hpp"

namespace partita::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

std::string one_result() { return briefly + "strategies: fused\npolicies: range\n"; }

TEST(Outputs, NoneMayBeAnyFileThatTheCaseReads) {
  const TemporaryFolder folder;
  fs::copy(fixture("amrex/plt00000"), folder.path("plt"), fs::copy_options::recursive);
  folder.write("owners", "0 0 0 0 0 0 0 0 0");
  const std::string input =
      folder.write("case.yaml", "layout: {file: plt}\nranks: {mapping: owners}\n" + one_result());
  fs::create_symlink(input, folder.path("soft"));
  fs::create_hard_link(input, folder.path("hard"));
  for (const char* victim :
       {"case.yaml", "soft", "hard", "owners", "plt/Header", "plt/Level_0/../Level_1/Cell_H"}) {
    const std::string before = folder.read(victim);
    for (const auto& [command, flag] :
         std::vector<std::pair<std::string, std::string>>{{"run", "--csv="},
                                                          {"run", "--trace="},
                                                          {"run", "--set=workloads.sieve.list="},
                                                          {"inspect", "--boxes="},
                                                          {"inspect", "--case="},
                                                          {"inspect", "--dot="},
                                                          {"tune", "--output="}}) {
      const Exit exit = partita({command, input, flag + folder.path(victim)});
      EXPECT_EQ(exit.status, 2) << flag << victim;
      EXPECT_THAT(exit.errors, HasSubstr("is an input"));
    }
    EXPECT_EQ(folder.read(victim), before);
  }
  fs::create_symlink("new", folder.path("dangling"));
  EXPECT_THAT(partita({"run", input, "--csv", folder.path("dangling"),
                       "--set=workloads.sieve.list=" + folder.path("./new")})
                  .errors,
              HasSubstr("is also another output"));
}

TEST(Outputs, OneThatFailsDropsNoOther) {
  const TemporaryFolder folder;
  const std::string input = folder.write(
      "case.yaml",
      "layout: {parts: {count: 2}}\nworkloads: {sieve: {to: 1e5}, triad: {}}\n" + one_result());
  for (const char* flag : {"--csv=/dev/full", "--set=workloads.sieve.list=/dev/full"}) {
    const Exit exit = partita({"run", input, flag, "--trace", folder.path("trace")});
    EXPECT_EQ(exit.status, 2);
    EXPECT_THAT(exit.errors, HasSubstr("/dev/full: cannot be written: No space left"));
    EXPECT_THAT(exit.json, HasSubstr("triad/fused/range"));
    EXPECT_THAT(folder.read("trace"), HasSubstr("triad/fused/range"));
  }
}

TEST(Outputs, AHangUpKeepsWhatHadFinishedAndAnEarlierTunedCase) {
  const Catalogue catalogue = with_late_workload([] { EXPECT_EQ(std::raise(SIGHUP), 0); });
  (void)std::signal(SIGHUP, SIG_DFL);  // the tests may run under nohup
  const TemporaryFolder folder;
  const std::string input = folder.write(
      "case.yaml", "layout: {parts: {count: 2}}\nworkloads: [triad, late]\n" + one_result());
  const Exit run = partita({"run", input}, catalogue);
  EXPECT_EQ(run.status, 128 + SIGHUP);
  EXPECT_THAT(run.json, HasSubstr("triad/fused/range"));
  EXPECT_EQ(
      partita({"tune", input, "--budget=0.1", "-o", folder.write("tuned.yaml", "good")}, catalogue)
          .status,
      128 + SIGHUP);
  EXPECT_EQ(folder.read("tuned.yaml"), "good");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 2);
}

TEST(Outputs, ACsvShortensACaseThatNoCellCouldHold) {
  const TemporaryFolder folder;
  std::string yaml = "workloads: triad\n" + one_result() + "layout:\n  boxes:\n";
  for (int n = 0; n < 2000; ++n) yaml += fmt::format("    - {{lo: [{0}], hi: [{0}]}}\n", n);
  ASSERT_EQ(
      partita({"run", folder.write("case.yaml", yaml), "--csv", folder.path("out.csv")}).status, 0);
  EXPECT_THAT(folder.read("out.csv"), testing::AllOf(HasSubstr("(2000 entries, which the JSON"),
                                                     HasSubstr(R"(""samples"":1)")));
}

// Levels with holes in stated domains, so that no domain can be guessed from the boxes.
std::string random_multilevel_grids(int dimensions, Random& random) {
  const auto text = [&](const Box& box) {
    return fmt::format("(({}) ({}))\n", fmt::join(box.lo.begin(), box.lo.begin() + dimensions, ","),
                       fmt::join(box.hi.begin(), box.hi.begin() + dimensions, ","));
  };
  std::string grids = "3\n";
  Box domain = grown({}, 2, dimensions);
  for (int level = 0; level < 3; ++level) {
    const bool empty = level < 2 && random.between(0, 2) == 0;
    const Layout boxes = random_cut(domain, dimensions, random.between(0, 999), 60);
    grids += fmt::format("{}{}\n", text(domain), empty ? 0 : boxes.size());
    for (const Partition& partition : boxes.partitions()) grids += empty ? "" : text(partition.box);
    domain = refined(domain, {random.between(1, 2), dimensions > 1 ? random.between(1, 2) : 1,
                              dimensions > 2 ? 2 : 1});
  }
  return grids;
}

TEST(Outputs, AnExportedCaseRunsToTheSameAnswer) {
  const Names selections{"", "levels: [2]", "max_box: 3", "share: 2",
                         "levels: [2], share: {ranks: 2, balance: levels}"};
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const TemporaryFolder folder;
    const std::array<std::string, 2> real{fs::absolute(fixture("amrex/chk00000")),
                                          fs::absolute(fixture("parthenon/flat.in"))};
    const std::string file =
        seed < 10 ? real[seed % 2]
                  : folder.write("grids", random_multilevel_grids(1 + seed % 3, random));
    const std::string yaml =
        fmt::format("layout: {{file: '{}', {}{}}}\nworkloads: stencil\n{}", file,
                    seed < 10 ? "" : "periodic: [true, false, true], ghosts: 2, ",
                    selections[seed % 5], one_result());
    SCOPED_TRACE(yaml + folder.read("grids"));
    const std::string original = folder.write("case.yaml", yaml);
    ASSERT_EQ(
        partita({"inspect", original, "--case", folder.write("other/export.yaml", "")}).status, 0);
    const Exit before = partita({"run", original});
    const Exit after = partita({"run", folder.path("other/export.yaml")});
    expect_answer(after, "stencil", answers_of(before).at("stencil/fused/range"));
    for (const char* key : {"partitions", "cells", "ghosts", "share"})
      EXPECT_EQ(nlohmann::json::parse(after.json)["layout"][key],
                nlohmann::json::parse(before.json)["layout"][key]);
  }
}

}  // namespace
}  // namespace partita::test
