#include "miniapp/backend/machine.hpp"
#include "miniapp/input/case.hpp"
#include "partitions/text/scanner.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string small = "layout: {parts: {cells: 100, count: 4}}\n";

Case read(const std::string& yaml, const Names& overrides = {}) {
  const TemporaryFolder folder;
  return read_case(folder.write("case", yaml), overrides, built_in_catalogue());
}

template <class Choices>
Names labels_of(const Choices& choices) {
  Names labels;
  for (const auto& choice : choices) labels.push_back(choice.label);
  return labels;
}

std::uint64_t sieve_end(Case the_case) {
  return std::get<std::uint64_t>(the_case.workloads.back().options.find("to")->value);
}

TEST(Input, EverythingButTheLayoutHasADefault) {
  const Case the_case = read("layout: {parts: {}}");
  EXPECT_EQ(the_case.layout.size(), 1000);
  EXPECT_EQ(the_case.layout.cells(), 1'000'000);
  EXPECT_THAT(labels_of(the_case.workloads), ElementsAre("triad", "stencil", "sieve"));
  EXPECT_THAT(labels_of(the_case.strategies),
              ElementsAre("separate", "instances", "graph", "tasks", "fused", "padded",
                          "team-per-box", "team-per-row"));
  EXPECT_EQ(the_case.policies.size(), 3U);
  EXPECT_EQ(the_case.instances, 4);
  EXPECT_EQ(sieve_end(the_case), 1'000'000'000U);
}

TEST(Input, ListedSizesKeepTheirOrderUnlessAnotherIsGiven) {
  EXPECT_EQ(read("layout: {parts: {sizes: [1000, 50, 3e5]}}").layout[1].box, (Box{{1000}, {1049}}));
  EXPECT_EQ(
      read("layout: {parts: {sizes: [1000, 50, 3e5], order: descending}}").layout[0].box.cells(),
      300'000);
}

TEST(Input, WorkloadsAndStrategiesTakeSeveralForms) {
  for (const std::string form : {"sieve", "[sieve]", "{sieve: }", "{sieve: {from: 0}}",
                                 "{name: sieve}", "[{name: Sieve}]", "[{sieve: {}}]"}) {
    const std::string yaml = (small + "workloads: ").append(form);
    EXPECT_THAT(labels_of(read(yaml).workloads), ElementsAre("sieve")) << form;
    EXPECT_EQ(sieve_end(read(yaml, {"workloads.sieve.to=77"})), 77U) << form;
  }
  EXPECT_THAT(
      labels_of(
          read(small + "strategies: [fused, {name: fused, batch: 8}, {name: graph, label: g}]")
              .strategies),
      ElementsAre("fused", "fused-batch=8", "g"));
}

TEST(Input, SetChangesOneValueAndKeepsTheRest) {
  const Case the_case = read(small, {"layout.parts.count=7", "workloads.sieve.to=9007199254740993",
                                     "strategies=[separate, fused]"});
  EXPECT_EQ(the_case.layout.size(), 7);
  EXPECT_EQ(the_case.layout.cells(), 100);
  EXPECT_EQ(the_case.workloads.size(), 3U);
  EXPECT_EQ(sieve_end(the_case), 9007199254740993U);
  EXPECT_EQ(the_case.strategies.size(), 2U);
}

TEST(Input, AnchorsCommentsLetterCaseAndWindowsFiles) {
  const Case the_case = read(
      "\xEF\xBB\xBF# a case\r\nLayout:\r\n  Boxes:\r\n    - &first {lo: [0], hi: [010]}\r\n    - "
      "{<<: *first, level: 1}\r\nPOLICIES: [Team]\r\n");
  EXPECT_EQ(the_case.layout[1].box.cells(), 11);
  EXPECT_EQ(the_case.layout[1].level, 1);
  EXPECT_THAT(the_case.policies, ElementsAre(Policy::team));
  EXPECT_EQ(read("# old Mac line ends\rlayout:\r  parts: {count: 7}\r").layout.size(), 7);
}

TEST(Input, AFileIsRelativeToTheCase) {
  const TemporaryFolder folder;
  folder.write("a/boxes", "(1 0 ((0) (9)))");
  EXPECT_EQ(
      read_case(folder.write("a/case.yaml", "layout: {file: boxes}"), {}, built_in_catalogue())
          .layout.cells(),
      10);
}

TEST(Input, ErrorsNameFileLineAndCause) {
  std::string bomb = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (char n = '1'; n <= '9'; ++n) {
    const std::string alias = std::string("*a") + static_cast<char>(n - 1) + ", ";
    bomb += std::string("a") + n + ": &a" + n + " [";
    for (int copy = 0; copy < 9; ++copy) bomb += alias;
    bomb += "]\n";
  }
  const std::vector<std::pair<std::string, std::string>> faults{
      {small + "stratgies: [fused]", ":2: stratgies is an unknown key; did you mean 'strategies'?"},
      {"layuot: {grid: {}}", ":1: layuot is an unknown key; did you mean 'layout'?"},
      {small + "workloads:\n  stencil:\n    hallo: copy",
       ":4: workloads.stencil.hallo is an unknown key; did you mean 'halo'?"},
      {small + "strategies: [fussed]", "did you mean 'fused'?"},
      {small + "instances: 2\n\ninstances: 3",
       ":4: key 'instances' is repeated; it is also on line 2"},
      {"layout:\n  parts:\n    count: 2.5",
       ":3: layout.parts.count must be a whole number, not '2.5'"},
      {"layout: {parts: {cells: 3, count: 4}}", "3 cells make at most 3 parts"},
      {"layout:\n  boxes:\n    - {lo: [0], hi: [3]}\n    - {lo: [9], hi: [8]}",
       ":4: box (9) to (8) has hi below lo"},
      {"layout:\n  boxes:\n    - {lo: [0], hi: [3]}\n    - {lo: [3], hi: [8]}",
       ":4: box (3) to (8) overlaps box (0) to (3)"},
      {"layout: {boxes: [{lo: [0, 0], hi: [3]}]}", "mixes dimensions"},
      {"layout:\n  grid: {}\n  parts: {}", "second source"},
      {"layout: {file: absent}", "does not exist"},
      {"layout: {grid: {domain: [1e6, 1e6, 1e6], box: 1}}", "more partitions than the limit"},
      {"layout: {grid: {domain: [1e9, 1e9, 1e9]}}", "more cells than the limit"},
      {small + "workloads: {sieve: {from: 9, to: 8}}",
       ":2: workloads.sieve.from is 9, which is above 'to', 8"},
      {small + "workloads: {sieve: {from: -1}}", "must not be negative"},
      {small + "workloads: {sieve: {to: 18446744073709551616}}", "at most 2^64 - 1"},
      {small + "workloads: {stencil: {radius: 9}}", "must be from 1 to 8"},
      {small + "workloads: {stencil: {halo: direct, corners: true}}", "needs halo: copy"},
      {small + "workloads: {stencil: direct}", ":2: workloads must be a map"},
      {small + "workloads: [triad, triad]", "twice"},
      {small + "workloads: []", "must not be an empty list"},
      {small + "measure: {samples: 0}", "must be from 1"},
      {small + "policies: [range", "not valid YAML"},
      {small + "---\n" + small, ":3: a case file holds one YAML document"},
      {"layout:\n\tgrid: {domain: [8]}", ":2: is indented with a tab"},
      {"layout:\n  grid:\n    domain: [8]\n  \tbox: 4", ":4: is indented with a tab"},
      {"layout:\n\u00A0\u00A0grid: {domain: [8]}", ":2: has a no-break space"},
      {"layout:\n  grid: {domain:\u00A0[8]}", ":2: has a no-break space"},
      {small + "workloads:\u00A0triad", ":2: has a no-break space"},
      {small + "workloads: triad\u00A0", ":2: has a no-break space"},
      {"", "is empty"},
      {",", "not valid YAML"},
      {std::string(100, '[') + std::string(100, ']'), "nested deeper"},
      {bomb, "aliases expand"}};
  for (const auto& [yaml, message] : faults) {
    const Exit exit = run_yaml(yaml);
    EXPECT_EQ(exit.status, 2) << yaml;
    EXPECT_THAT(exit.errors, testing::AllOf(HasSubstr("case.yaml"), HasSubstr(message)));
    EXPECT_EQ(exit.json, "");
  }
}

TEST(Input, TheKeysThatCouldBeMeantAreEachListedOnce) {
  const TemporaryFolder folder;
  const std::string file = folder.write("case.yaml", small + "workloads: {euler: {viscosity: 1}}");
  EXPECT_THAT(partita({"run", file}).errors,
              HasSubstr("one of: name, label, shape, levels, periodic, buffers, kernel\n"));
}

TEST(Input, UsageErrorsExitWithTwo) {
  const TemporaryFolder folder;
  const std::string file = folder.write("case.yaml", small);
  for (const Names& arguments :
       std::vector<Names>{{},
                          {"run"},
                          {"walk", file},
                          {"run", "absent.yaml"},
                          {"run", file, "--set", "instances"},
                          {"run", file, "--set", "instances=0"},
                          {"run", file, "--csv", folder.path("no/such.csv")},
                          {"run", file, "--csv", file},
                          {"inspect", file, "--parts", "0"}})
    EXPECT_EQ(partita(arguments).status, 2) << testing::PrintToString(arguments);
  EXPECT_EQ(folder.read("case.yaml"), small);
}

TEST(Input, ACaseTooLargeForMemoryIsRefusedButCanBeInspected) {
  const TemporaryFolder folder;
  const std::string file = folder.write("case.yaml", "layout: {parts: {sizes: [5e14, 3e9]}}");
  const Exit exit = partita({"run", file});
  EXPECT_EQ(exit.status, 3);
  // A GPU's tables of chunks add the tenths.
  EXPECT_THAT(exit.errors,
              HasSubstr(build().gpu ? "triad needs about 12.2 PB" : "triad needs about 12.0 PB"));
  EXPECT_THAT(partita({"inspect", file}).json, HasSubstr("500003000000000"));
}

TEST(Input, EveryShippedCaseIsValid) {
  int cases = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("inputs")) {
    if (entry.path().extension() != ".yaml") continue;
    if (parse_yaml(read_text(entry.path(), 1), entry.path()).find("case") != nullptr)
      continue;  // a study
    const Exit exit = partita({"inspect", entry.path()});
    EXPECT_EQ(exit.status, 0) << exit.errors;
    ++cases;
  }
  EXPECT_GT(cases, 5);
}

}  // namespace
}  // namespace partita::test
