// The answers that a dense, single-array program gives. tests/dense_sums.cpp gives them again.
#include <nlohmann/json.hpp>
#include <set>

#include "miniapp/backend/machine.hpp"
#include "miniapp/fields/seed.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

const std::string both_halos =
    "workloads: [triad, stencil, {name: stencil, label: stencil-direct, halo: direct}]\n";
const std::string fused_range = "strategies: [fused]\npolicies: [range]\n";

void expect_answers(const std::string& yaml, double triad, double stencil) {
  const Exit exit = run_yaml(yaml + "\n" + both_halos + briefly);
  expect_answer(exit, "triad", triad);
  expect_answer(exit, "stencil", stencil);
}

TEST(Answers, Seed) {
  EXPECT_EQ(seed(0, 0, 0, 0), 1.0291499495506287);
  EXPECT_EQ(seed(-1, 2, 3, 1), 1.5757378339767456);
}

TEST(Answers, OneCell) {
  expect_answers("layout: {boxes: [{lo: [0, 0, 0], hi: [0, 0, 0]}]}" + every_variant,
                 1.868743298111340, 1.654921279156346e-2);
}

TEST(Answers, RandomCutsOfASquareAroundTheOrigin) {
  for (int seed = 1; seed <= 4; ++seed)
    expect_answers(yaml_of(random_cut({{-4, -4, 0}, {4, 4, 0}}, 2, seed)) + every_variant,
                   258.1585804344590, 155.5612433696091);
}

TEST(Answers, RandomCutsOfACubeAgreeWithTheWholeCube) {
  const Box cube{{-20, -3, 5}, {22, 17, 30}};
  Layout whole;
  whole.add(cube, 0, {});
  const auto uncut = answers_of(run_yaml(yaml_of(whole) + both_halos + fused_range + briefly));
  for (int seed = 1; seed <= 4; ++seed)
    expect_answers(yaml_of(random_cut(cube, 3, seed)), uncut.at("triad/fused/range"),
                   uncut.at("stencil/fused/range"));
}

TEST(Answers, AMillionCellsInParts) {
  for (const std::string sizes : {"sizes: even, count: 7", "sizes: geometric, count: 200",
                                  "sizes: random, count: 50", "sizes: [1, 999998, 1]"})
    expect_answers("layout: {parts: {" + sizes + "}}", 3.233274950290875e6, 2.290898605792812e6);
}

TEST(Answers, LargeLayouts) {
  expect_answers(fused_range + "layout: {parts: {cells: 67108864}}", 2.169788854166132e8,
                 1.537417391695887e8);
  expect_answers(fused_range + "layout: {grid: {box: {min: 8, max: 48}}}", 5.424623105663023e7,
                 3.757672139022775e7);
}

TEST(Answers, EveryWayToFuseTheTriad) {
  const Exit exit = run_yaml(fused_range + briefly + R"(
layout: {parts: {count: 300}}
workloads:
  triad: {fusion: {lookup: [search, grid], descriptors: [aos, soa], dispatch: [direct, pointer, virtual]}}
)");
  expect_answer(exit, "triad/fusion/", 3.233274950290875e6);
  const auto answers = answers_of(exit);
  EXPECT_EQ(std::count_if(answers.begin(), answers.end(),
                          [](const auto& answer) {
                            return answer.first.find("fusion/") != std::string::npos;
                          }),
            12);
}

std::set<std::string> ways_to_run(const std::string& workload) {
  const bool over_cells = workload == "triad" || workload == "stencil" || workload == "euler";
  Names policies{"team"};
  if (over_cells) policies.emplace_back("mdrange");
  if (!build().gpu || workload != "spread") policies.emplace_back("range");

  std::set<std::string> ways;
  for (const std::string& policy : policies) {
    for (const std::string strategy : {"separate/", "instances/", "graph/", "fused/"}) {
      if (workload != "euler" || policy == "range") ways.insert(strategy + policy);  // a chain
      if (over_cells && strategy != "fused/") ways.insert(strategy + policy + "/lambda");
    }
  }
  if (over_cells)
    ways.insert({"fused/range/lambda", "padded/range/lambda", "padded/mdrange/lambda",
                 "team-per-box/team/lambda", "team-per-row/team/lambda"});
  if (!build().gpu) ways.insert("tasks/range");
  if (!build().gpu && over_cells) ways.insert("tasks/range/lambda");
  return ways;
}

TEST(Answers, OnlyWhatCannotRunIsSkipped) {
  const Exit exit = run_yaml(briefly + R"(
layout: {grid: {domain: [12, 12, 12], box: 6}}
workloads: [triad, stencil, euler, {name: sieve, to: 1000}, average, spread]
)");
  const auto report = nlohmann::json::parse(exit.json);
  for (const std::string workload : {"triad", "stencil", "euler", "sieve", "average", "spread"}) {
    std::set<std::string> ran;
    for (const auto& result : report["results"])
      if (result["workload"] == workload)
        ran.insert(result["id"].get<std::string>().substr(workload.size() + 1));
    EXPECT_EQ(ran, ways_to_run(workload)) << workload;
  }
}

struct RealCase {
  const char* file;
  double triad;
  double stencil;
  bool small;
};

TEST(Answers, RealLayouts) {
  for (const RealCase& real :
       {RealCase{"ba.60", 4.966453496327372e6, 3.404983596061701e6, true},
        {"ba.max", 4.251298378196439e7, 2.938185523119585e7, false},
        {"ba.15784", 1.296414696555082e8, 8.919423042290008e7, false},
        {"gr.2_19boxes", 1.471014154529630e5, 1.015530916468404e5, true},
        {"gr0_2d_0.75cm", 2.544485174235993e6, 1.779642988214625e6, true},
        {"plt00040", 1.213362388709733e6, 8.095337783441429e5, true},
        {"moving7_0010.hierarchy", 9.818835396666560e4, 6.040495499859230e4, true}}) {
    const auto path = real_layout(real.file);
    if (!path) GTEST_SKIP() << "PARTITA_LAYOUTS does not hold " << real.file;
    SCOPED_TRACE(real.file);
    expect_answers(
        "layout: {file: '" + *path + "'}\n" +
            (real.small ? every_variant : "strategies: [graph, fused]\npolicies: [range]"),
        real.triad, real.stencil);
  }
}

}  // namespace
}  // namespace partita::test
