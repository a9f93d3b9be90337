#include "miniapp/measure/verdict.hpp"

#include <gmock/gmock.h>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/measure/plain_verdict.hpp"

namespace partita {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct Entry {
  std::string name;  // a strategy's, then any suffix after a space
  double seconds;
  double setup_seconds = 0;
  KernelKind kernel = KernelKind::tuned;
  std::vector<double> noise = std::vector(9, 1.0);  // a factor for each sample
};

Entry lambda(const std::string& name, double seconds) {
  return {name, seconds, 0, KernelKind::lambda};
}

enum class Tuned { by_hand, as_a_chain };

Comparison judged(const std::vector<Entry>& entries, Tuned tuned = Tuned::by_hand,
                  const std::optional<OwnPattern>& own = {}) {
  static std::array<WorkloadChoice, 2> workloads{};
  workloads[1].recipe.chain = KernelKind::tuned;
  Comparison comparison;
  comparison.workload = &workloads[static_cast<int>(tuned)];
  comparison.own_pattern = own;
  for (const Entry& entry : entries) {
    Result result;
    result.label = entry.name;
    result.id = full_name(entry.name, entry.kernel);
    result.strategy = entry.name.substr(0, entry.name.find(' '));
    if (result.strategy != "tasks")
      result.pattern = PatternAndPolicy::named(result.strategy).pattern;
    if (result.pattern == Pattern::box_loop) result.kind = Result::Kind::box_loop;
    result.kernel = entry.kernel;
    result.check = Check{};
    for (const double factor : entry.noise) result.samples.push_back(factor * entry.seconds);
    result.setup_seconds = entry.setup_seconds;
    (result.is_strategy() ? comparison.results : comparison.references).push_back(result);
  }
  judge(comparison);
  return comparison;
}

TEST(Verdict, NamesTheWinnerItsTiesAndWhenItPaysOff) {
  const Comparison comparison = judged({{"separate slow", 9, 0},
                                        {"separate", 4, 5},
                                        {"graph", 4.5, 50},
                                        {"tasks", 2.02, 1},
                                        {"fused", 2, 26}});
  EXPECT_EQ(comparison.find("fused")->baseline, "separate");
  EXPECT_EQ(comparison.verdict.overall.best, "fused");
  EXPECT_THAT(comparison.verdict.overall.tied, testing::ElementsAre("tasks"));
  EXPECT_THAT(comparison.verdict.text, StartsWith("The library is 2.00 times as fast as the best"));
  EXPECT_EQ(comparison.find("fused")->break_even->median, 11);
  EXPECT_EQ(comparison.find("graph")->pays_off, PayOff::never);
}

TEST(Verdict, OneSampleIsInconclusiveWhateverTheGain) {
  const Comparison comparison = judged(
      {{"separate", 29, 0, KernelKind::tuned, {1}}, {"fused", 1, 5, KernelKind::tuned, {1}}});
  EXPECT_THAT(comparison.verdict.text, StartsWith("One sample is too few"));
  EXPECT_EQ(comparison.verdict.detail,
            "inconclusive: fused/range is 29.0 times as fast as separate/range (one sample)");
  EXPECT_THAT(comparison.verdict.overall.tied, testing::IsEmpty());
  EXPECT_THAT(comparison.verdict.overall.inconclusive, testing::ElementsAre("separate"));
  EXPECT_EQ(comparison.find("fused")->pays_off, PayOff::inconclusive);
}

TEST(Verdict, AWideIntervalIsNoTieAndGivesAWideBreakEven) {
  const std::vector<double> noise{0.8, 0.8, 0.9, 1, 1, 1, 1.1, 1.25, 1.25};
  const Comparison comparison =
      judged({{"separate", 4}, {"fused", 2, 60, KernelKind::tuned, noise}, {"graph", 2.12}});
  EXPECT_THAT(comparison.verdict.overall.tied, testing::IsEmpty());
  EXPECT_THAT(comparison.verdict.detail, testing::EndsWith("; inconclusive against graph/range"));
  // The interval reaches ln 1.25 either way, and must shrink to ln 1.06 - ln 1.02.
  EXPECT_EQ(comparison.verdict.overall.samples_to_settle, 303);
  const Interval steps = *comparison.find("fused")->break_even;
  EXPECT_THAT((std::array{steps.low, steps.median, steps.high}), testing::ElementsAre(25, 30, 40));
}

TEST(Verdict, MayBeNoDifference) {
  EXPECT_THAT(judged({{"separate", 1.01, 0}, {"fused", 1, 0}}).verdict.text,
              StartsWith("The library is within 5% of"));
  EXPECT_THAT(judged({{"separate", 1, 0}, {"fused", 1.01, 0}}).verdict.text,
              StartsWith("The library is within 5% of"));
}

TEST(Verdict, BlamesLaunchesOrMemoryOnlyIfTheyExplainTheBaseline) {
  const auto bound = [](double launching, double moving) {
    Comparison comparison = judged({{"separate", 10, 0}});
    comparison.results[0].description.launches = 1;
    Result& empty = comparison.references.emplace_back();
    empty.kind = Result::Kind::empty_launch;
    empty.samples = {launching};
    comparison.limit_bandwidth = 1;
    comparison.traits.bytes = moving;
    return what_bounds(comparison);
  };
  EXPECT_THAT(bound(8, 1), testing::EndsWith("by launches"));
  EXPECT_THAT(bound(1, 8), testing::EndsWith("by memory"));
  EXPECT_THAT(bound(2, 1), testing::EndsWith("neither"));
}

TEST(Verdict, OnAHostTheGainIsOverOneLoopOverWholeBoxes) {
  const auto text = [](double fused) {
    return judged({{"separate", 100}, {"fused", fused}, {"box-loop", 2}}).verdict.text;
  };
  EXPECT_EQ(text(1),
            "The library is 2.00 times as fast as the best usual way, which is one parallel "
            "loop over whole boxes.");
  EXPECT_THAT(text(2), StartsWith("The library is within 5% of"));
  EXPECT_THAT(text(4), StartsWith("The library is slower than"));
}

TEST(Verdict, LeadsWithWhatTheLibraryGivesALambda) {
  const Comparison comparison = judged({{"separate", 50},
                                        {"fused", 1},
                                        lambda("separate", 80),
                                        lambda("fused", 2),
                                        lambda("tasks", 1.5),
                                        lambda("padded", 9),
                                        lambda("team-per-box", 6)});
  EXPECT_EQ(comparison.verdict.text,
            "The library is 3.00 times as fast as the best usual way, which is a team of "
            "threads for each box. The strategy 'tasks' is faster than the library, but only this "
            "program has it.");
  EXPECT_EQ(comparison.verdict.overall.best, "fused");
  EXPECT_EQ(comparison.verdict.lambda.best, "fused/lambda");
  EXPECT_EQ(comparison.find("fused")->speedup->median, 50);
  EXPECT_EQ(comparison.find("fused/lambda")->baseline, "separate/lambda");
  EXPECT_THAT(judged({{"fused", 1}, lambda("fused", 2), lambda("padded", 2)}).verdict.text,
              testing::EndsWith("by hand is 2.00 times as fast as the plain one."));
}

TEST(Verdict, ALambdaCannotWinWithWhatTheLibraryLacks) {
  const Comparison comparison =
      judged({lambda("tasks", 0.9), lambda("fused", 2), lambda("separate", 4)});
  EXPECT_EQ(comparison.verdict.lambda.best, "fused/lambda");
  EXPECT_THAT(comparison.verdict.text, HasSubstr("'tasks' is faster than the library, but only"));
}

TEST(Verdict, TheLibrarysSchedulersCanWinButAreNoUsualWay) {
  const Comparison comparison = judged(
      {lambda("instances", 1), lambda("graph", 0.9), lambda("fused", 2), lambda("separate", 4)});
  EXPECT_EQ(comparison.verdict.lambda.best, "graph/lambda");
  EXPECT_EQ(Contenders(comparison).usual->id, "separate/lambda");
  EXPECT_THAT(comparison.verdict.text, HasSubstr("'graph' is faster still, and docs/tasks.md"));
  EXPECT_THAT(judged({lambda("graph", 1), lambda("fused", 2), lambda("padded", 1)}).verdict.text,
              testing::Not(HasSubstr("faster still")));
}

TEST(Verdict, NamesNothingOnALeadOfTwoPercent) {
  const Comparison comparison =
      judged({lambda("padded", 0.98), lambda("tasks", 0.98), lambda("fused", 1), {"fused", 0.98}},
             Tuned::as_a_chain);
  EXPECT_EQ(Contenders(comparison).library->id, "fused/lambda");
  EXPECT_EQ(comparison.verdict.text,
            "The library is within 5% of the best usual way, which is one flat loop over the "
            "cells of all boxes.");
}

TEST(Verdict, TheLibraryIsItsChainAndADecksCodeHasItsOwnWay) {
  const std::vector comparisons{
      judged({lambda("box-loop", 3), lambda("padded", 8), lambda("fused", 3), {"fused", 2}},
             Tuned::as_a_chain, OwnPattern{"AthenaK", {Pattern::padded, Policy::range}})};
  EXPECT_THAT(
      comparisons[0].verdict.text,
      testing::AllOf(StartsWith("By chaining the step's kernels into one, the library is 1.50"),
                     HasSubstr("4.00 times as fast as AthenaK's way")));
  EXPECT_THAT(what_to_try_next(comparisons, Layout(3)), StartsWith("Next, chain your own"));
}

TEST(Verdict, ItsGainIsTheRatioOfThePrintedTimes) {
  const Comparison comparison =
      judged({{"separate", 1, 0, KernelKind::tuned, {2, 4, 9, 9, 9, 30, 30}},
              {"fused", 1, 0, KernelKind::tuned, {1, 2, 3, 3, 6, 15, 15}}});
  EXPECT_EQ(comparison.find("fused")->speedup->median, 3);
  EXPECT_THAT(comparison.verdict.text, StartsWith("The library is 3.00 times"));
}

TEST(Verdict, HasNoSpeedUpWithoutSeparate) {
  const Comparison comparison = judged({{"graph", 2, 0}, {"fused", 1, 0}});
  EXPECT_EQ(comparison.find("fused")->baseline, "");
  EXPECT_FALSE(comparison.find("fused")->speedup);
}

}  // namespace
}  // namespace partita
