// The short report, and what a run leaves out.
#include <nlohmann/json.hpp>

#include "miniapp/cli/command_line.hpp"
#include "miniapp/measure/rounds.hpp"
#include "partitions/random.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string printed_by(const Names& arguments) {
  std::ostringstream out;
  EXPECT_EQ(run_command_line(arguments, built_in_catalogue(), {out, out}), 0);
  return out.str();
}

TEST(Summary, OfTheDemoFitsOnOneScreen) {
  const std::string text = printed_by(
      {"run", "inputs/demo.yaml", "--quiet", "--set=layout.amr.domain=[8, 8, 8]",
       "--set=workloads.sieve.to=1e4", "--set=measure.samples=2", "--set=measure.steps=1"});
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 40) << text;
  EXPECT_THAT(
      text, testing::ContainsRegex("^  time of .*\n  euler( +[0-9.]+ [mu]s){3}( +[0-9.]+x){2}\n"));
  for (const char* part : {"\n  team-per-row ", "chained", "\nNext, "})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST(Summary, NoBudgetLeavesOutTheWayOfTheDecksCode) {
  const std::string text = printed_by(
      {"run", "inputs/decks/blast.athinput", "--quiet", "--set=workloads=triad", "--budget=1e-9"});
  EXPECT_THAT(text, testing::ContainsRegex("C: AthenaK's.*\n  triad( +[0-9.]+ [mu]s){3}"));
  EXPECT_THAT(text, HasSubstr("\n  padded "));
}

// Each sample takes 3 ms, give or take `Percent` of that.
template <int Percent>
double noisy_clock() {
  static Random random(1);
  static double now = 0;
  return now += 3e-3 * (1 + static_cast<double>(random.between(-Percent, Percent)) / 100);
}

json two_copies_under(SampleClock clock) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.clock = clock;
  return json::parse(run_yaml("layout: {grid: {domain: [4, 4], box: 2}}\n"
                              "workloads: {triad: {kernel: lambda}}\n"
                              "strategies: [{name: fused, label: a}, {name: fused, label: b}]",
                              catalogue)
                         .json);
}

TEST(Rounds, GoOnUntilCloseResultsAreSettledOrTheCapIsReached) {
  const json settled = two_copies_under(noisy_clock<20>);
  EXPECT_EQ(settled["verdicts"][0]["tied"].size(), 1U);
  EXPECT_THAT(settled["results"][0]["seconds"]["samples"].size(),
              testing::AllOf(testing::Gt(15U), testing::Lt(200U)));
  const json open = two_copies_under(noisy_clock<99>);
  EXPECT_EQ(open["verdicts"][0]["inconclusive"].size(), 1U);
  EXPECT_EQ(open["results"][0]["seconds"]["samples"].size(), 200U);
}

TEST(Help, ListsTheOptionsThatTheReadersTake) {
  const std::string text = printed_by({"run", "--help"});
  for (const char* option : {"halo=copy(copy|direct)", "radius=1(1..8)", "stages=1(1..16)",
                             "width=best(best|all|1..1024)", "\n  team-per-row  batch=all"})
    EXPECT_THAT(text, HasSubstr(option));
}

TEST(Budget, KeepsACheckedVerdictAndSaysWhatItLeftOut) {
  const Exit exit = partita({"run", "inputs/amr/tiny.yaml", "--set=workloads=[stencil, triad]",
                             "--set=measure.samples=5", "--budget=1e-9"});
  const std::map<std::string, double> answers = answers_of(exit);
  EXPECT_EQ(answers.count("stencil/fused/range") + answers.count("stencil/fused/range/lambda"), 2U);
  EXPECT_EQ(answers.count("stencil/graph/range"), 0U);
  const json report = json::parse(exit.json);
  EXPECT_EQ(report["results"][0]["seconds"]["samples"].size(), 3U);
  EXPECT_THAT(report["verdicts"][1]["text"], HasSubstr("left out to keep to the budget"));
  EXPECT_THAT(
      report["notes"].dump(),
      testing::AllOf(HasSubstr("stencil: left out to keep to the budget: "), HasSubstr("graph"),
                     HasSubstr("2 of 5 rounds"), HasSubstr("the verdict for level 0")));
}

TEST(Budget, NeverDropsAFileThatAWorkloadWrites) {
  const TemporaryFolder folder;
  partita({"run", "inputs/amr/tiny.yaml", "--set=workloads=[triad, sieve]",
           "--set=workloads.sieve.to=10", "--set=workloads.sieve.list=" + folder.path("primes"),
           "--budget=1e-9"});
  EXPECT_EQ(folder.read("primes"), "2\n3\n5\n7\n");
}

class Idle : public Strategy {
  void run(int /*first*/, int /*last*/) override {}
  Description describe() const override { return {}; }
};

TEST(Rounds, OnlyAResultThatIsSurelyFarBehindItsOwnKindStopsEarly) {
  std::deque<Variant> variants;
  const auto add = [&](std::vector<double> samples, KernelKind kernel,
                       Result::Kind kind = Result::Kind::strategy) {
    Variant& variant = variants.emplace_back();
    variant.strategy = std::make_unique<Idle>();
    variant.result.kind = kind;
    variant.result.kernel = kernel;
    variant.result.pattern = Pattern::fused;
    variant.result.samples = std::move(samples);
  };
  add({1, 1, 1}, KernelKind::tuned);
  add({1.9, 1.9, 1.9}, KernelKind::tuned);
  add({3, 3.1, 3}, KernelKind::tuned);
  add({1, 3, 9}, KernelKind::tuned);
  add({9, 9, 9}, KernelKind::lambda);
  add({9, 9, 9}, KernelKind::tuned, Result::Kind::box_loop);
  retire_settled(variants, 3);
  std::vector<bool> retired;
  retired.reserve(variants.size());
  for (const Variant& variant : variants) retired.push_back(variant.retired);
  EXPECT_THAT(retired, testing::ElementsAre(false, false, true, false, false, false));
}

TEST(Rounds, APolicyOrAStrategyThatIsFarBehindIsOutOfReach) {
  const auto named = [](const char* name) { return StrategyChoice{name, name, {}}; };
  const StrategyChoice fused = named("fused"), graph = named("graph"), tasks = named("tasks"),
                       untried = named("untried");
  std::deque<Variant> variants;
  const auto add = [&](const StrategyChoice& strategy, Policy policy, double seconds) {
    Variant& variant = variants.emplace_back();
    variant.strategy = std::make_unique<Idle>();
    variant.choice = {&strategy, KernelKind::tuned, policy};
    variant.result.policy = policy;
    variant.result.label = strategy.label;
    variant.result.pattern = &strategy == &fused ? Pattern::fused : Pattern::graph;
    variant.pace.seconds = seconds;
  };
  add(fused, Policy::team, 1);
  add(fused, Policy::mdrange, 1.9);
  add(fused, Policy::range, 17);
  add(graph, Policy::team, 11);
  add(tasks, Policy::team, 9);
  const auto out_of_reach = [&](const StrategyChoice& strategy, Policy policy,
                                KernelKind kernel = KernelKind::tuned) {
    return is_out_of_reach({&strategy, kernel, policy}, variants);
  };
  EXPECT_TRUE(out_of_reach(untried, Policy::range));
  EXPECT_FALSE(out_of_reach(untried, Policy::mdrange));
  EXPECT_TRUE(out_of_reach(graph, Policy::mdrange));
  EXPECT_FALSE(out_of_reach(tasks, Policy::mdrange));
  EXPECT_FALSE(out_of_reach(graph, Policy::range, KernelKind::lambda));
}

TEST(Rounds, OneThatStoppedEarlyDoesNotWinWhenTheMachineSlowsDown) {
  std::vector<Result> results(2);
  results[0].samples = {2.5, 2.5, 2.5};
  results[1].samples = {1, 1, 1, 3, 3, 3, 3, 3, 3};
  EXPECT_EQ(fastest(results, [](const Result&) { return true; }), &results[1]);
}

class CountsSteps : public Workload, public Strategy {
 public:
  explicit CountsSteps(int between_reseeding) {
    traits_.steps_between_reseeding = between_reseeding;
  }
  void poison() override {}
  Check check() override { return {}; }
  void reseed() override { stretches.push_back(0); }
  void run(int first, int last) override { stretches.back() += last - first; }
  Description describe() const override { return {}; }

  std::vector<int> stretches{0};
};

TEST(Rounds, DataIsSeededAgainOnlyAsOftenAsTheWorkloadAsks) {
  const auto stretches = [](int between_reseeding) {
    CountsSteps counter(between_reseeding);
    Timer timer(counter, {});
    for (int sample = 0; sample < 4; ++sample) timer.sample(counter, {3});
    return counter.stretches;
  };
  EXPECT_THAT(stretches(10), testing::ElementsAre(9, 3));
  EXPECT_THAT(stretches(0), testing::ElementsAre(0, 3, 3, 3, 3));
}

}  // namespace
}  // namespace partita::test
