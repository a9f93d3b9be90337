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
  EXPECT_THAT(std::vector(runs.data(), runs.data() + 3), testing::ElementsAre(0, 0, 0));

  EXPECT_THAT(result.checked, StartsWith("Nothing was checked or put back"));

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

using Line = Kokkos::View<double*>;
const Boxes two_lines{box_of_size({5000, 1, 1}), box_of_size({7, 1, 1})};

std::vector<Line> lines_of(double value) {
  std::vector<Line> views{Line("u", 5000), Line("u", 7)};
  for (const Line& view : views) Kokkos::deep_copy(view, value);
  return views;
}

template <class Views>
std::set<double> values_in(const Views& views) {
  std::set<double> values;
  for (const auto& view : views) {
    const auto host = on_host(view);
    values.insert(host.data(), host.data() + host.size());
  }
  return values;
}

template <class View>
struct AddTo {
  Pack<View> u;
  double amount;

  KOKKOS_FUNCTION void operator()(int b, int i, int /*j*/, int /*k*/) const { u[b](i) += amount; }
};

template <class View>
AddTo<View> add_to(const Pack<View>& u) {
  return {u, 1};
}

std::vector<std::string> wrong_strategies(const CompareResult& result) {
  std::vector<std::string> wrong;
  for (const CompareResult::Row& row : result.rows) {
    if (row.skipped.find("leaves other values") == std::string::npos) continue;
    wrong.push_back(row.strategy);
    EXPECT_THAT(row.samples, testing::IsEmpty());
  }
  return wrong;
}

TEST(Compare, PutsBackThePacksOfAKernelAndThenResets) {
  const std::vector<Line> views = lines_of(3);
  std::set<double> at_last_reset;
  const CompareResult result =
      compare("add", Plan(Exec(), two_lines), AddTo<Line>{pack(Exec(), views), 1},
              [&] { at_last_reset = values_in(std::vector{views[1]}); });
  EXPECT_EQ(values_in(views), std::set{3.0});
  EXPECT_EQ(at_last_reset, std::set{3.0});
  EXPECT_THAT(wrong_strategies(result), testing::IsEmpty());
  EXPECT_THAT(result.checked, HasSubstr("in 1 pack, to within 1e-10"));
}

TEST(Compare, PutsBackWhatAStepTouchesByAnyCall) {
  const std::vector<Line> filled = lines_of(1), recorded = lines_of(2), packed_anew = lines_of(3);
  Kokkos::deep_copy(filled[1], 4);
  const Halo halo(Exec(), {{{0, 0, 0}, {4997, 0, 0}}, {{4998, 0, 0}, {5002, 0, 0}}}, {{1, 0, 0}});
  const auto u = pack(Exec(), filled);
  const Kokkos::View<double**, Kokkos::LayoutLeft> interleaved("interleaved", 2, 5000);
  const auto strided = pack(Exec(), interleaved);
  const Plan plan(Exec(), two_lines);
  Graph graph{Exec()};
  graph.parallel_for("add", plan, AddTo<Line>{pack(Exec(), recorded), 1});

  const CompareResult result = compare_step("step", plan, [&](const Plan& each) {
    halo.fill(u);
    graph.submit();
    parallel_for("add", each, AddTo<Line>{pack(Exec(), packed_anew), 1});
    parallel_for("add", each, AddTo<Line>{pack(Exec(), lines_of(0)), 1});
    parallel_for("add", each, add_to(strided));
  });
  EXPECT_EQ(values_in(std::vector{filled[0]}), std::set{1.0});
  EXPECT_EQ(values_in(recorded), std::set{2.0});
  EXPECT_EQ(values_in(packed_anew), std::set{3.0});
  EXPECT_EQ(values_in(std::vector{interleaved}), std::set{0.0});
  EXPECT_THAT(wrong_strategies(result), testing::IsEmpty());
  EXPECT_THAT(result.checked, StartsWith("Each timed strategy"));
}

TEST(Compare, GivesNoTimeToAStrategyThatLeavesOtherValues) {
  const auto u = pack(Exec(), lines_of(1));
  const CompareResult result = compare_step("step", Plan(Exec(), two_lines), [&](const Plan& each) {
    const std::string& name = each.strategy();
    const double error = name == "team-per-box" ? 1e-8 : name == "team-per-row" ? 1e-14 : 0;
    parallel_for("add", each, AddTo<Line>{u, name == "fused" ? NAN : 1 + error});
  });
  EXPECT_THAT(wrong_strategies(result), testing::ElementsAre("fused", "team-per-box"));
  EXPECT_THAT(rows_of(result)["fused"].skipped, HasSubstr("in View 0 of the pack of 'u'"));
}

TEST(Compare, SaysSoIfAStepCannotBeRepeatedAndPutsItsDataBackIfItThrows) {
  const std::vector<Line> views = lines_of(1);
  const auto u = pack(Exec(), views);
  const Plan plan(Exec(), two_lines);
  double time = 0;
  const auto step = [&](const Plan& each) { parallel_for("add", each, AddTo<Line>{u, ++time}); };
  const CompareResult result = compare_step("step", plan, step);
  EXPECT_THAT(result.checked, StartsWith("Nothing was checked, since two runs"));
  EXPECT_FALSE(rows_of(result)["fused"].samples.empty());

  const auto failing = [&](const Plan& each) {
    step(each);
    if (each.strategy() == "fused") throw std::domain_error("mine");
  };
  EXPECT_THROW(compare_step("step", plan, failing), std::domain_error);
  EXPECT_EQ(values_in(views), std::set{1.0});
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
