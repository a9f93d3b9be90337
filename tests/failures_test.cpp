// No shape crashes a run, and one result's failure leaves the others standing.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "partitions/random.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(Failures, ASegmentLargerThanALoneThreadsScratch) {
  const Exit exit = run_yaml(briefly +
                             "layout: {parts: {sizes: [1]}}\nstrategies: fused\npolicies: team\n"
                             "workloads: {sieve: {to: 1e8, shape: {segment: 1048576}}}");
  if (json::parse(exit.json)["skipped"].empty())
    expect_answer(exit, "sieve", 5761455);
  else
    EXPECT_THAT(exit.out, HasSubstr("bytes of scratch"));
}

TEST(Failures, AnyShapeIsRightOrSkippedWithAReasonOrRefused) {
  const Names workloads{"name: triad",
                        "name: triad, indexing: cells",
                        "name: stencil, levels: coupled",
                        "name: stencil, halo: direct, radius: 2",
                        "name: sieve, to: 4e7",
                        "name: average",
                        "name: average, method: staged",
                        "name: spread, width: 3",
                        "name: spread, method: input, width: 2"};
  const std::vector<int> sizes{
      1, 2, 3, 32, 64, 100, 256, 4096, 1 << 19, (1 << 19) + 64, 1 << 20, (2 << 20) - 128, 1 << 30};
  int ran = 0;
  for (int seed = 0; seed < 90; ++seed) {
    Random random(seed);
    const auto size = [&] {
      return sizes[random.between(0, static_cast<std::int64_t>(sizes.size()) - 1)];
    };
    std::string shape;
    for (const char* key : {"team", "vector", "league", "cells", "segment", "instances"})
      if (random.between(0, 3) == 0) shape += fmt::format("{}: {}, ", key, size());
    if (random.between(0, 3) == 0)
      shape +=
          fmt::format("tile: [{}, {}, {}]", size(), random.between(1, 4), random.between(1, 70));
    const std::string yaml = fmt::format(
        "{}layout: {}\nstrategies: [separate, fused, tasks, graph, {{name: instances, join: "
        "edges}}]\nworkloads: [{{{}, shape: {{{}}}}}]\n",
        briefly,
        seed % 2 == 0 ? "{boxes: [{lo: [0, 0, 0], hi: [20, 9, 8]}]}"
                      : "{amr: {domain: [16, 16], levels: 2, box: {min: 4, max: 8}}}",
        workloads[seed % workloads.size()], shape);
    SCOPED_TRACE(yaml);
    const Exit exit = run_yaml(yaml);
    if (exit.status == 2) {
      EXPECT_THAT(exit.errors, HasSubstr("shape"));
      continue;
    }
    ran += answers_of(exit).empty() ? 0 : 1;
    const json report = json::parse(exit.json);
    for (const json& skipped : report["skipped"]) EXPECT_NE(skipped["reason"], "");
  }
  EXPECT_GT(ran, 30);
}

// Launches each task, until its calls of run() reach `limit`.
class Fragile : public Strategy {
 public:
  Fragile(const Job& job, int limit) : job_(job), runs_left_(limit) {
    if (limit == 0) throw std::bad_alloc();
  }

  void begin(int /*steps*/) override { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

  void run(int first, int last) override {
    if (--runs_left_ == 0) throw std::runtime_error("too many resources requested for launch");
    for (int step = first; step < last; ++step)
      for (const Task& task : job_.graph.tasks)
        job_.launchers.launch(main_instance(), 0, task, step);
  }

  Description describe() const override { return {}; }

 private:
  const Job& job_;
  int runs_left_;
};

Exit run_with_fragile(int limit, const Names& command = {"run"}) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.strategies.push_back(
      {"fragile", [&](Options&) {
         return StrategyRecipe{Tables::where_needed, {factory<Fragile>(limit)}};
       }});
  const TemporaryFolder folder;
  Names arguments = command;
  arguments.push_back(folder.write(
      "case.yaml",
      "layout: {parts: {count: 3, cells: 99}}\nworkloads: {triad: {kernel: tuned}}\n"
      "strategies: [separate, fragile, fused]\npolicies: range\nmeasure: {samples: 8, steps: 1}"));
  return partita(arguments, catalogue);
}

TEST(Failures, InTheSetUpTheCheckOrASampleMarkOneResult) {
  for (const int limit : {0, 1, 9}) {
    const Exit exit = run_with_fragile(limit);
    EXPECT_EQ(exit.status, 3) << limit;
    EXPECT_THAT(exit.out, HasSubstr(limit == 0 ? "FAILED:  fragile/range: out of memory"
                                               : "FAILED:  fragile/range: too many"));
    const json report = json::parse(exit.json);
    EXPECT_EQ(report["skipped"][0]["failed"], true);
    ASSERT_EQ(report["results"].size(), 2U);
    for (const json& result : report["results"]) EXPECT_EQ(result["seconds"]["samples"].size(), 8U);
  }
}

TEST(Failures, TuningGoesOnToo) {
  const Exit exit = run_with_fragile(1, {"tune", "--budget=30", "-o", "/dev/null"});
  EXPECT_EQ(exit.status, 3);
  EXPECT_THAT(exit.out, testing::AllOf(HasSubstr("FAILED: fragile/range"), HasSubstr(" takes ")));
}

// A sleep is never shorter than asked, so this does not depend on the machine's speed.
TEST(Clocks, WhatAStrategyStartsBeforeItsStepsCountsAsSetUp) {
  EXPECT_GE(json::parse(run_with_fragile(-1).json)["results"][1]["setup_seconds"], 0.02);
}

}  // namespace
}  // namespace partita::test
