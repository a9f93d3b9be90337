#include <nlohmann/json.hpp>

#include "miniapp/fields/seed.hpp"
#include "miniapp/measure/phase_bounds.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using testing::HasSubstr;

const std::string separate_and_fused = "strategies: [separate, fused]\npolicies: [range]\n";

// Every kind of entry, range and reduction.
std::string busy_step(const std::string& options = "") {
  return R"(
workloads:
  step:
    fields: {u: 3, w: 2, f: 2, v: 1}
    ghosts: 2
    stages: 2
    kernels:
      - {exchange: [u], corners: true}
      - {name: convert, reads: [u, total], writes: [w], over: ghosts, flops: 70}
      - {name: flux-x, reads: [{field: w, axes: [x], width: 2}], writes: [f], over: x-faces}
      - {name: sum-x, reads: [{field: f, axes: [x]}], writes: [v]}
      - {name: flux-z, reads: [{field: w, axes: [z], width: 1}], writes: [f], over: z-faces}
      - {exchange: [v, f]}
      - {name: least, reads: [{field: v, width: 2}], reduce: min}
      - {name: update, reads: [u, least, {field: f, axes: z}], writes: [u], reduce: max, flops: 300}
      - {name: total, reads: [u, update], reduce: sum, once: true}
    )" + options +
         "\n" + briefly;
}

double fused_answer(const Exit& exit) {
  const auto answers = answers_of(exit);
  return answers.count("step/fused/range/lambda") > 0 ? answers.at("step/fused/range/lambda") : -1;
}

TEST(Step, FollowsItsFormula) {
  const Exit exit = run_yaml(separate_and_fused + briefly + R"(
layout: {boxes: [{lo: [0], hi: [0]}, {lo: [1], hi: [1]}]}
workloads:
  step:
    fields: {u: 1, f: 2}
    kernels:
      - {exchange: u}
      - {name: flux, reads: {field: u, axes: x}, writes: f, over: x-faces, flops: 38}
      - {name: least, reads: {field: f, axes: x}, reduce: min}
      - {name: update, reads: [u, least], writes: u}
)");
  std::map<int, double> u;
  for (int i = -1; i <= 2; ++i) u[i] = seed(i, 0, 0, 0);
  std::map<int, double> f;  // its first component; the second is 1/32 more
  for (int step = 0; step < 2; ++step) {
    for (int i = 0; i <= 2; ++i)
      f[i] = (15 * ((2 * u[i] + 3 * u[i - 1]) / 5 + 2.0 / 65536) + 4) / 16;
    const double least = std::min(2 * f[0] + 3 * f[1], 2 * f[1] + 3 * f[2]) / 5 + 1.0 / 64;
    for (int i = 0; i <= 1; ++i) u[i] = (15 * (2 * u[i] + 3 * least) / 5 + 4) / 16;
  }
  double answer = 0;
  for (int i = 0; i <= 1; ++i)
    answer +=
        u[i] * seed(i, 0, 0, 0) + f[i] * seed(i, 0, 0, 1) + (f[i] + 1.0 / 32) * seed(i, 0, 0, 2);
  expect_answer(exit, "step", answer);
}

TEST(Step, TheAnswerDependsOnNeitherTheCutNorTheVariant) {
  const Box cube{{-3, 0, 2}, {9, 4, 6}};
  Layout whole;
  whole.add(cube, 0, {});
  const std::string step = busy_step("periodic: true");
  expect_answer(run_yaml(yaml_of(random_cut(cube, 3, 3)) + step + every_variant), "step",
                fused_answer(run_yaml(yaml_of(whole) + step + separate_and_fused)));
}

TEST(Step, RaggedLayoutsWithHolesInEitherPrecision) {
  for (int seed = 0; seed < 6; ++seed) {
    const int dimensions = 1 + seed % 3;
    const std::string layout =
        separate_and_fused +
        yaml_of(random_cut(grown({}, dimensions == 3 ? 5 : 20, dimensions), dimensions, seed, 20));
    const double in_double = fused_answer(run_yaml(layout + busy_step()));
    const double in_single = fused_answer(run_yaml(layout + busy_step("precision: single")));
    EXPECT_NEAR(in_single / in_double, 1, 1e-6);
    EXPECT_NE(in_single, in_double);
  }
}

TEST(Step, ASumOverGhostCellsStaysAMean) {
  const double answer = fused_answer(run_yaml(separate_and_fused + briefly + R"(
layout: {grid: {domain: [4, 4, 4], box: 4}}
workloads:
  step:
    fields: {u: 1}
    ghosts: 2
    stages: 4
    kernels:
      - {name: total, reads: u, reduce: sum, over: ghosts}
      - {name: update, reads: total, writes: u, over: ghosts}
)"));
  EXPECT_THAT(answer / 64, testing::AllOf(testing::Gt(1), testing::Lt(2 * 4)));
}

TEST(Step, WithNothingToDoIsSkipped) {
  const Exit exit = run_yaml(R"(
layout: {parts: {sizes: [4]}}
workloads: {step: {fields: {u: 1}, kernels: [{name: flux, writes: u, over: y-faces}]}}
)");
  EXPECT_THAT(exit.out, HasSubstr("nothing to do on this layout"));
}

TEST(Step, CoupledLevels) {
  const std::string layout =
      "layout: {amr: {domain: [8, 8], levels: 3, box: {min: 4, max: 8}}}\n" + separate_and_fused;
  EXPECT_GT(std::abs(fused_answer(run_yaml(layout + busy_step("levels: coupled"))) -
                     fused_answer(run_yaml(layout + busy_step()))),
            1e-3);
}

// A strategy leaves out each task in turn. Each of the two boxes sets Euler's dt in one step.
TEST(Step, AnyTaskThatIsLeftOutFailsTheCheck) {
  struct Forgetful : Strategy {
    Forgetful(const Job& job, int left_out) : job(job), left_out(left_out) {}
    void run(int first, int last) override {
      for (int step = first; step < last; ++step)
        for (int task = 0; task < job.graph.size(); ++task)
          if (task != left_out)
            job.launchers.launch(main_instance(), 0, job.graph.tasks[task], step);
    }
    Description describe() const override { return {job.graph.size()}; }
    const Job& job;
    int left_out;
  };
  const std::string two_boxes =
      "layout: {parts: {sizes: [3, 4]}}\nstrategies: forgetful\npolicies: range\n" + briefly;
  for (const std::string& workload :
       {std::string(R"(
workloads:
  step:
    fields: {u: 2, v: 1}
    stages: 2
    precision: single
    kernels:
      - {exchange: u}
      - {name: smooth, reads: {field: u}, writes: v}
      - {name: mean, reads: v, reduce: sum}
      - {name: update, reads: [u, v, mean], writes: u}
)"),
        std::string("workloads: {euler: {periodic: true, kernel: lambda}}\n")}) {
    int left_out = -1;
    Catalogue catalogue = built_in_catalogue();
    catalogue.strategies.push_back(
        {"forgetful", [&](Options& /*given*/) {
           return StrategyRecipe{Tables::all, {factory<Forgetful>(left_out)}};
         }});
    const std::string yaml = two_boxes + workload;
    const Exit whole = run_yaml(yaml, catalogue);
    ASSERT_EQ(whole.status, 0) << whole.errors;
    const auto report = nlohmann::json::parse(whole.json);
    const int tasks = report["results"][0]["launches"];
    EXPECT_GT(tasks, 15);
    for (left_out = 0; left_out < tasks; ++left_out)
      EXPECT_THAT(run_yaml(yaml, catalogue).out, HasSubstr("WRONG")) << left_out << workload;
  }
}

TEST(Step, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"{name: b, reads: [vv], writes: u}", "'vv', which is not declared"},
      {"{name: b, reads: u, writes: [w]}", "'w', which is not declared"},
      {"{exchange: [u, x]}", "'x', which is not declared"},
      {"{exchange: [u, u]}", "'u' twice"},
      {"{name: b, reads: {field: u, width: 3}, writes: f}", "than 'ghosts', which is 2"},
      {"{name: b, reads: {field: u}, writes: f, over: ghosts}", "than 'ghosts', which is 2"},
      {"{name: b, reads: {field: v, axes: y}, writes: f}",
       "ghost cells of 'v', which nothing has filled since 'a' wrote it"},
      {"{name: b, reads: v, writes: f, over: x-faces}", "ghost cells of 'v'"},
      {"{name: b, reads: u, writes: f, over: ghosts}", "corners: true"},
      {"{name: b, reads: {field: u, axes: y}, writes: f, over: x-faces}", "corners: true"},
      {"{name: b, reads: {field: u}, writes: u}", "which this kernel is overwriting"},
      {"{name: b, reads: u}", "needs 'writes' or 'reduce'"},
      {"{name: a, writes: f}", "'a', which is taken"},
      {"{name: f, reads: u, reduce: sum}", "'f', which is taken"},
      {"{name: b, reads: b, reduce: sum}", "the value that this kernel reduces"},
      {"{name: b, writes: f, flop: 3}", "unknown key"}};
  const auto with_entry = [](const std::string& entry) {
    return run_yaml(separate_and_fused + briefly + R"(layout: {parts: {sizes: [4]}}
workloads:
  step:
    fields: {u: 1, v: 1, f: 1}
    ghosts: 2
    kernels:
      - {name: start, reads: v, writes: u}
      - {exchange: u}
      - {name: a, reads: u, writes: v}
      - )" + entry);
  };
  EXPECT_GT(fused_answer(with_entry("{name: b, reads: {field: u, width: 2}, writes: f}")), 0);
  for (const auto& [entry, cause] : faults) {
    const Exit exit = with_entry(entry);
    EXPECT_EQ(exit.status, 2) << entry;
    EXPECT_THAT(exit.errors, testing::AllOf(HasSubstr("case.yaml:13"), HasSubstr(cause))) << entry;
  }
}

TEST(Step, GhostCellsGoStaleFromOneStepToTheNext) {
  const Exit exit = run_yaml(R"(layout: {parts: {sizes: [4]}}
workloads:
  step:
    fields: {u: 1, v: 1}
    kernels:
      - {name: smooth, reads: {field: u}, writes: v}
      - {name: copy, reads: v, writes: u}
)");
  EXPECT_THAT(exit.errors,
              testing::AllOf(HasSubstr("case.yaml:6"), HasSubstr("since 'copy' wrote it")));
}

TEST(Step, TheShippedStepsRunAndSayWhatEachKernelDemands) {
  for (const std::string name : {"mhd", "smoother", "relativity", "euler"}) {
    const Exit exit =
        partita({"run", "inputs/steps/" + name + ".yaml", "--set",
                 "layout.grid={domain: [8, 4, 4], box: 4}", "--set", "strategies=[separate, fused]",
                 "--set", "policies=range", "--set", "measure={samples: 1, steps: 1}"});
    ASSERT_GT(fused_answer(exit), 0) << name;
    EXPECT_THAT(exit.out,
                testing::AllOf(HasSubstr("separate is bound by"), HasSubstr("Fusing over boxes")));
    if (name != "euler") continue;
    const auto flux = nlohmann::json::parse(exit.json)["workloads"][0]["phases"][2];
    const int faces = 2 * 2 * 5 * 4 * 4;  // in two stages
    EXPECT_EQ(flux["name"], "flux-x");
    EXPECT_EQ(flux["bytes"], faces * 10 * 8);
    EXPECT_EQ(flux["flops"], faces * 378);
  }
}

TEST(Step, APhaseIsBoundByItsLongestTime) {
  EXPECT_STREQ((PhaseBound{{}, 3, 2, 1}).when_separate(), "launches");
  EXPECT_STREQ((PhaseBound{{}, 3, 2, 1}).when_fused(), "memory");
  EXPECT_STREQ((PhaseBound{{}, 2, 1, 3}).when_separate(), "arithmetic");
}

}  // namespace
}  // namespace partita::test
