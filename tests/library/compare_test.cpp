#include <map>
#include <set>
#include <sstream>

#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// Notes if it ever runs twice without a reset.
struct RunsOnce {
  Kokkos::View<int*> runs;  // of each box, and then the repeats

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    if (i == 0 && j == 0 && k == 0 && runs(b)++ > 0) runs(runs.extent(0) - 1) = 1;
  }
};

std::map<std::string, CompareResult::Row> rows_of(const CompareResult& result) {
  std::map<std::string, CompareResult::Row> rows;
  for (const CompareResult::Row& row : result.rows) rows[row.strategy] = row;
  return rows;
}

TEST(Compare, TimesEveryStrategyAndResetsBeforeEachLaunch) {
  const RunsOnce kernel{Kokkos::View<int*>("runs", 3)};
  const Plan plan(Exec(), {box_of_size({8, 8, 8}), box_of_size({4, 6, 2})});
  const CompareResult result = compare("once", plan, kernel, [&] {
    Kokkos::deep_copy(Kokkos::subview(kernel.runs, std::pair(0, 2)), 0);
  });
  const auto runs = on_host(kernel.runs);
  EXPECT_THAT(std::vector(runs.data(), runs.data() + 3), testing::ElementsAre(1, 1, 0));

  auto rows = rows_of(result);
  for (const char* name : {"fused", "separate/range", "separate/mdrange", "separate/team",
                           "graph/range", "padded/range", "padded/mdrange", "team-per-box",
                           "team-per-row", detail::on_gpu ? "instances/range" : "box-loop"})
    EXPECT_GE(rows[name].samples.size(), 6U) << name;
  EXPECT_THAT(result.baseline, StartsWith(detail::on_gpu ? "separate/" : "box-loop"));
  EXPECT_THAT(rows["separate/mdrange"].used, StartsWith("tile="));
  EXPECT_THAT(rows["team-per-row"].used, StartsWith("team="));

  std::ostringstream text;
  text << result;
  EXPECT_THAT(text.str(), testing::AllOf(StartsWith("once: "), HasSubstr("\n  team-per-box ")));
}

TEST(Compare, SkipsPaddingThatWouldBeOverTwentyTimesTheWork) {
  const Plan plan(Exec(), {box_of_size({30, 1, 1}), box_of_size({1, 30, 1})});
  std::set<std::string> seen;
  auto rows =
      rows_of(compare_step("step", plan, [&](const Plan& each) { seen.insert(each.strategy()); }));
  EXPECT_THAT(rows["padded/mdrange"].skipped, HasSubstr("30.0 times the work"));
  EXPECT_EQ(seen.count("padded/mdrange"), 0U);
  EXPECT_EQ(seen.count("padded/range"), 1U);
}

CompareResult judged(const std::vector<std::pair<std::string, double>>& times) {
  CompareResult result;
  for (const auto& [strategy, seconds] : times)
    result.rows.push_back({strategy, "", "", std::vector(9, seconds)});
  detail::judge(result);
  return result;
}

TEST(Compare, TheVerdictIsAgainstWhatUsersRunToday) {
  const CompareResult gpu =
      judged({{"fused", 1}, {"separate/range", 90}, {"separate/team", 80}, {"team-per-box", 4}});
  EXPECT_EQ(gpu.best, "fused");
  EXPECT_EQ(gpu.rows[0].speedup, 80);
  EXPECT_THAT(gpu.verdict,
              testing::AllOf(StartsWith("fused wins, 80.0 times as fast as separate/team"),
                             HasSubstr("4.00 times as fast as team-per-box")));

  const auto host = [](double fused) {
    return judged({{"fused", fused}, {"box-loop", 2}, {"separate/range", 90}});
  };
  EXPECT_THAT(host(1).verdict, StartsWith("fused wins, 2.00 times as fast as one loop over whole"));
  EXPECT_THAT(host(1.99).verdict, StartsWith("no difference"));
  EXPECT_THAT(host(1.99).tied, testing::ElementsAre("box-loop"));
  EXPECT_THAT(host(4).verdict, StartsWith("no gain"));
  EXPECT_EQ(host(4).best, "box-loop");

  CompareResult noisy = host(1);
  noisy.rows[0].samples = {0.5, 0.5, 1, 1, 1, 1, 1, 3, 3};
  detail::judge(noisy);
  EXPECT_THAT(noisy.verdict, StartsWith("inconclusive: fused is 2.00 times"));
}

}  // namespace
}  // namespace partita::library_test
