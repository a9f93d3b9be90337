#include "tests/support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "miniapp/backend/machine.hpp"
#include "miniapp/cli/command_line.hpp"
#include "miniapp/input/case.hpp"

namespace partita::test {

const std::string briefly = "measure: {samples: 1, steps: 1, phases: false, levels: false}\n";

const std::string every_variant = R"(
strategies:
  - separate
  - {name: separate, fence: launch}
  - {name: instances, join: phase, feed: threads, partitioner: round-robin}
  - {name: instances, join: step, feed: threads, partitioner: sfc, count: 3}
  - {name: instances, join: edges, feed: threads, partitioner: metis, cost: measured}
  - {name: instances, label: one-feeder-1, join: phase, feed: one}
  - {name: instances, label: one-feeder-2, join: step, feed: one, partitioner: metis}
  - {name: instances, label: one-feeder-3, join: edges, feed: one, partitioner: round-robin}
  - {name: instances, join: edges, feed: threads, rebuild: 2}
  - graph
  - {name: graph, nodes: 5}
  - {name: graph, width: 3}
  - {name: graph, width: all}
  - {name: graph, rebuild: 1}
  - {name: tasks, pool: stealing}
  - {name: tasks, pool: workgraph}
  - {name: tasks, pool: workgraph, rebuild: 2}
  - fused
  - {name: fused, label: in-space, order: space}
  - {name: fused, label: in-space-again, order: space, rebuild: 2}
  - {name: fused, batch: 1}
  - {name: fused, batch: 7}
  - {name: fused, rebuild: 2}
  - padded
  - {name: padded, batch: 3}
  - {name: team-per-box, batch: [all, 2]}
  - team-per-row
  - {name: team-per-row, batch: 3, rebuild: 2}
)";

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "partita tést XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(path_); }

std::string TemporaryFolder::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path(name);
}

std::string TemporaryFolder::read(const std::string& name) const {
  std::ifstream file(path_ / name);
  return {std::istreambuf_iterator<char>(file), {}};
}

Exit partita(Names arguments, const Catalogue& catalogue) {
  const TemporaryFolder folder;
  arguments.insert(arguments.end(), {"--json", folder.path("out.json")});
  if (arguments.front() == "run") arguments.emplace_back("--full");
  std::ostringstream out;
  std::ostringstream errors;
  const int status = run_command_line(arguments, catalogue, {out, errors});
  return {status, out.str(), errors.str(), folder.read("out.json")};
}

Exit run_yaml(const std::string& yaml, const Catalogue& catalogue) {
  const TemporaryFolder folder;
  return partita({"run", folder.write("case.yaml", yaml)}, catalogue);
}

std::map<std::string, double> answers_of(const Exit& exit) {
  EXPECT_EQ(exit.status, 0) << exit.errors << exit.out;
  std::map<std::string, double> answers;
  if (exit.json.empty()) return answers;
  const auto report = nlohmann::json::parse(exit.json);
  for (const char* list : {"results", "references"}) {
    for (const auto& result : report[list]) {
      if (result["verified"].is_null()) continue;
      EXPECT_EQ(result["verified"], true) << result["id"];
      answers[result["id"]] = result["answer"].is_null() ? -1.0 : result["answer"].get<double>();
    }
  }
  return answers;
}

void expect_answer(const Exit& exit, const std::string& prefix, double expected) {
  int found = 0;
  for (const auto& [id, answer] : answers_of(exit)) {
    if (id.rfind(prefix, 0) != 0) continue;
    EXPECT_NEAR(answer, expected, 1e-11 * expected) << id;
    ++found;
  }
  EXPECT_GT(found, 0) << prefix << "\n" << exit.out;
}

std::string yaml_of(const Layout& layout) {
  const auto list = [&](const Point& point) {
    return fmt::format("{}", fmt::join(point.begin(), point.begin() + layout.dimensions(), ", "));
  };
  std::string yaml = "layout:\n";
  if (layout.level_count() > 1) yaml += fmt::format("  ratio: [[{}]]\n", list(layout.ratios(1)));
  if (const auto& domain = layout.levels()[0].domain)
    yaml += fmt::format("  domain: {{lo: [{}], hi: [{}]}}\n", list(domain->lo), list(domain->hi));
  yaml += "  boxes:\n";
  for (const Partition& partition : layout.partitions())
    yaml += fmt::format("    - {{lo: [{}], hi: [{}], level: {}}}\n", list(partition.box.lo),
                        list(partition.box.hi), partition.level);
  return yaml;
}

std::optional<std::string> real_layout(const std::string& name) {
  const char* folder = std::getenv("PARTITA_LAYOUTS");
  if (folder == nullptr || !std::filesystem::exists(std::filesystem::path(folder) / name))
    return std::nullopt;
  return std::filesystem::path(folder) / name;
}

int most_host_instances() { return build().kokkos.rfind("3.7.", 0) == 0 ? 1 : machine().threads; }

namespace {

// Any other refusal fails the test, so that no combination can vanish unseen.
bool is_refused(const StrategyChoice& choice, Policy policy, const Program& program) {
  if (choice.name == "tasks") return build().gpu || policy != Policy::range;
  if (choice.label.find("one-feeder") == 0) return !build().gpu;
  return choice.label.find("in-space") == 0 && program.graph.phases.front() != "boxes";
}

}  // namespace

void for_each_strategy(const std::string& yaml, const Layout& layout, const Program& program,
                       const std::function<void(const std::string&, const RunSteps&)>& visit) {
  const Case the_case = resolve_case(parse_yaml("layout: {parts: {sizes: [1]}}\n" + yaml, "test"),
                                     "test", {}, built_in_catalogue());
  int visited = 0;
  for (const StrategyChoice& choice : the_case.strategies) {
    if (choice.recipe.pattern && is_usual_single_launch(*choice.recipe.pattern)) continue;
    for (const Policy policy : the_case.policies) {
      Launchers launchers(program, {Pattern::fused, policy, the_case.workloads[0].sweep.shapes[0]});
      launchers.build_tables(choice.recipe.tables);
      const Job job{layout,    program.graph,      program.neighbours,
                    launchers, the_case.instances, {0, program.graph.costs()}};
      if (is_refused(choice, policy, program)) {
        EXPECT_THROW(choice.recipe.candidates[0](job), Unsupported) << choice.label;
        continue;
      }
      const std::unique_ptr<Strategy> strategy = choice.recipe.candidates[0](job);
      visit(choice.label + "/" + name_of(policy), [&](int steps) {
        fence_all();
        strategy->begin(steps);
        strategy->run(0, steps);
        fence_all();
        strategy->end();
      });
      ++visited;
    }
  }
  EXPECT_GT(visited, 0);
}

}  // namespace partita::test
