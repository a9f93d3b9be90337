// A strategy that cheats must end in exit status 1, with no timing.
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace partita::test {
namespace {

// Launches each task once, except the third of one phase, which it launches `times` times.
class Cheat : public Strategy {
 public:
  Cheat(const Job& job, std::string phase, int times)
      : job_(job), phase_(std::move(phase)), times_(times) {}

  void run(int first, int last) override {
    for (int step = first; step < last; ++step) {
      for (const Task& task : job_.graph.tasks) {
        const bool victim = job_.graph.phases[task.phase] == phase_ &&
                            task.slot == (task.partition == no_partition ? 0 : 2);
        for (int n = 0; n < (victim ? times_ : 1); ++n)
          job_.launchers.launch(main_instance(), 0, task, step);
      }
    }
  }

  Description describe() const override { return {}; }

 private:
  const Job& job_;
  std::string phase_;
  int times_;
};

void expect_caught(
    const std::string& workload, const std::string& phase, int times, const std::string& fault,
    const std::string& layout = "{amr: {domain: [32, 32], levels: 2, box: {min: 4, max: 8}}}") {
  SCOPED_TRACE(workload + ", " + phase);
  Catalogue catalogue = built_in_catalogue();
  catalogue.strategies.push_back(
      {"cheat", [&](Options&) {
         return StrategyRecipe{Tables::where_needed, {factory<Cheat>(phase, times)}};
       }});
  // The honest strategy goes first, so the cheat would inherit right values if they were not
  // poisoned.
  const Exit exit =
      run_yaml("layout: " + layout +
                   "\nstrategies: [separate, cheat, fused]\npolicies: [team]\nworkloads: [" +
                   workload + "]\n" + briefly,
               catalogue);
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.out, testing::HasSubstr("WRONG"));
  EXPECT_THAT(exit.out, testing::Not(testing::HasSubstr("every answer was checked")));
  const auto results = nlohmann::json::parse(exit.json)["results"];
  ASSERT_GE(results.size(), 3U);
  for (const auto& result : results) {  // of the tuned kernel, and of the lambda if there is one
    const bool cheats = result["strategy"] == "cheat";
    EXPECT_EQ(result["verified"], !cheats) << result["id"];
    if (!cheats) continue;
    EXPECT_THAT(result["fault"], testing::HasSubstr(fault));
    EXPECT_TRUE(result["seconds"].is_null());
    EXPECT_TRUE(result["speedup"].is_null());
  }
}

TEST(Faults, ASkippedTaskLeavesNaNs) {
  expect_caught("triad", "triad", 0, "not a number");
  expect_caught("stencil", "update", 0, "not a number");
  expect_caught("{name: stencil, halo: direct}", "update", 0, "not a number");
}

TEST(Faults, AMissedHalo) {
  expect_caught("stencil", "halo", 0, "should be");
  expect_caught("{name: stencil, levels: coupled}", "halo", 0, "should be");
}

// The third box touches another only at a corner, which no update reads.
TEST(Faults, AMissedCorner) {
  expect_caught(
      "{name: stencil, corners: true}", "halo", 0, "among the ghost cells",
      "{boxes: [{lo: [0, 0], hi: [1, 1]}, {lo: [2, 2], hi: [3, 3]}, {lo: [4, 4], hi: [5, 5]}]}");
}

TEST(Faults, AMissedAverage) {
  expect_caught("{name: stencil, levels: coupled}", "average down", 0, "should be");
}

TEST(Faults, ASievePartitionSkippedOrCountedTwice) {
  expect_caught("{name: sieve, to: 1e6}", "count", 0, "partition 2 has 0 primes");
  expect_caught("{name: sieve, to: 1e6}", "count", 2, "partition 2");
}

TEST(Faults, ASumOrADepositSkippedOrDoneTwice) {
  for (const int times : {0, 2}) {
    expect_caught("average", "average", times, "partition 2");
    expect_caught("spread", "deposit", times, "should be");
    expect_caught("{name: spread, method: input}", "deposit", times, "should be");
  }
}

TEST(Faults, SievingPrimesOrLargePrimesLeftOut) {
  expect_caught("{name: sieve, to: 1e6}", "list primes", 0, "partition");
  expect_caught("{name: sieve, from: 1e13, to: 1.0000001e13}", "large primes", 0, "partition");
}

}  // namespace
}  // namespace partita::test
