// What `partita tune` writes.
#include <fmt/format.h>

#include "miniapp/report/json_values.hpp"
#include "miniapp/report/report.hpp"
#include "miniapp/support/units.hpp"
#include "partita/benchmarking.hpp"

namespace partita {
namespace {

std::string doubt_about(const std::vector<double>& winner, const std::vector<double>& standard) {
  if (clearly_faster(winner, standard)) return "";
  return about_as_fast(winner, standard) ? ", which is a tie within 5%" : ", which is inconclusive";
}

std::string outcome_of(const Tuned& tuned) {
  if (tuned.strategy == nullptr)
    return "not tuned: " + (tuned.reason.empty() ? "no answer was right" : tuned.reason);
  const Result& winner = tuned.winner;
  const Result& standard = tuned.by_default;
  std::string text = fmt::format("{} takes {}", winner.name(), as_seconds(winner.seconds().median));
  if (tuned.kept_default) {
    text += "; no other shape is faster";
  } else {
    const Interval gain = paired_speedup(standard.samples, winner.samples);
    text += fmt::format(", {} times as fast ({} to {}) as the default, {}{}",
                        three_digits(gain.median), three_digits(gain.low), three_digits(gain.high),
                        standard.name(), doubt_about(winner.samples, standard.samples));
  }
  return text + fmt::format("; {} checked and timed{}",
                            counted(tuned.tried, "candidate", "candidates"),
                            tuned.out_of_time ? " before the budget ran out" : "");
}

Json finalist_json(const Result& result) {
  return {{"name", result.name()},
          {"strategy", result.strategy},
          {"kernel", name_of(result.kernel)},
          {"policy", name_of(result.policy)},
          {"shape", json_of(result.shape.facts())},
          {"answer", json_of(result.check->answer)},
          {"seconds", seconds_json(result)}};
}

}  // namespace

void write_text(std::ostream& out, const Tuning& tuning) {
  for (const Tuned& tuned : tuning.workloads) {
    print_paragraph(out, tuned.workload->label + "  ", outcome_of(tuned));
    for (const Result& result : tuned.wrong)
      print_paragraph(out, "  WRONG: ", result.name() + ": " + result.check->fault);
    for (const std::string& failure : tuned.failures) print_paragraph(out, "  FAILED: ", failure);
  }
  print_layout(out << '\n', tuning.the_case);
  out << describe_machine(machine()) << '\n';
  for (const std::string& warning : tuning.the_case.warnings)
    print_paragraph(out, "note: ", warning);
}

void write_json(std::ostream& out, const Tuning& tuning) {
  Json json{{"format", json_format},
            {"partial", tuning.interrupted_by != 0},
            {"machine", json_of(machine())},
            {"layout", json_of(tuning.the_case.all_boxes())}};
  for (const Tuned& tuned : tuning.workloads) {
    Json& entry = json["tuned"].emplace_back(Json{{"workload", tuned.workload->name},
                                                  {"label", tuned.workload->label},
                                                  {"tried", tuned.tried},
                                                  {"wrong", tuned.wrong.size()},
                                                  {"failures", tuned.failures},
                                                  {"out_of_time", tuned.out_of_time},
                                                  {"text", outcome_of(tuned)}});
    if (tuned.strategy == nullptr) continue;
    entry["winner"] = finalist_json(tuned.winner);
    entry["default"] = finalist_json(tuned.by_default);
    entry["speedup"] = json_of(paired_speedup(tuned.by_default.samples, tuned.winner.samples));
  }
  out << text_of(json, 1) << '\n';
}

void write_tuned_case(std::ostream& out, const Tuning& tuning,
                      const std::filesystem::path& folder) {
  const Case& the_case = tuning.the_case;
  const auto some_winner = [&](const auto& has) {
    return std::any_of(tuning.workloads.begin(), tuning.workloads.end(),
                       [&](const Tuned& tuned) { return tuned.strategy != nullptr && has(tuned); });
  };
  Node document = the_case.resolved;
  auto workload = document.find("workloads")->children.begin();
  for (const Tuned& tuned : tuning.workloads) {
    if (tuned.strategy != nullptr) workload->set("shape", node_of(tuned.shape));
    (workload++)->set("label", Node::of(tuned.workload->label));
  }

  if (some_winner([](const Tuned& /*tuned*/) { return true; })) {
    auto strategy = the_case.strategies.begin();
    document.find("strategies")->children.remove_if([&](Node& entry) {
      const StrategyChoice* choice = &*strategy++;
      entry.set("label", Node::of(choice->label));
      return !some_winner([&](const Tuned& tuned) { return tuned.strategy == choice; });
    });
    Node& policies = document.set("policies", Node::empty(Node::Kind::list));
    for (const Policy policy : {Policy::range, Policy::mdrange, Policy::team})
      if (some_winner([&](const Tuned& tuned) { return tuned.policy == policy; }))
        policies.children.push_back(Node::of(name_of(policy)));
  }
  rebase_paths(document, std::filesystem::path(the_case.source).parent_path(), folder);
  if (tuning.interrupted_by != 0) out << "# PARTIAL: the search was interrupted.\n";
  out << "# Tuned on " << describe_machine(machine()) << '\n';
  write_yaml(out, document);
}

}  // namespace partita
