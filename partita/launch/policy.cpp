#include "partita/launch/policy.hpp"

#include <stdexcept>

#include "partita/launch/int_box.hpp"
#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

struct PatternEntry {
  Pattern pattern;
  std::string name;
  std::vector<Policy> policies;
};

// In the order of the enumeration.
const std::vector<PatternEntry>& pattern_entries() {
  static const std::vector<Policy> any{Policy::mdrange, Policy::range, Policy::team};
  static const std::vector<PatternEntry> entries{
      {Pattern::fused, "fused", {Policy::range}},
      {Pattern::separate, "separate", any},
      {Pattern::instances, "instances", any},
      {Pattern::graph, "graph", any},
      {Pattern::padded, "padded", {Policy::range, Policy::mdrange}},
      {Pattern::team_per_box, "team-per-box", {Policy::team}},
      {Pattern::team_per_row, "team-per-row", {Policy::team}},
      {Pattern::box_loop, "box-loop", {Policy::range}},
      {Pattern::unchained, "unchained", {Policy::range}}};
  return entries;
}

}  // namespace

const std::vector<std::string>& policy_names() {
  static const std::vector<std::string> names{"range", "mdrange", "team"};
  return names;
}

const std::string& name_of(Policy policy) { return policy_names()[static_cast<int>(policy)]; }

const std::string& name_of(Pattern pattern) {
  return pattern_entries()[static_cast<int>(pattern)].name;
}

const std::vector<Policy>& policies_of(Pattern pattern) {
  return pattern_entries()[static_cast<int>(pattern)].policies;
}

PatternAndPolicy PatternAndPolicy::named(const std::string& name) {
  std::string known;
  for (const PatternEntry& entry : pattern_entries()) {
    if (name == entry.name) return {entry.pattern, entry.policies.front()};
    std::string policies;
    for (const Policy policy : entry.policies) {
      if (name == entry.name + "/" + name_of(policy)) return {entry.pattern, policy};
      policies += (policies.empty() ? "" : "|") + name_of(policy);
    }
    known += (known.empty() ? "" : ", ") + entry.name;
    if (entry.policies.size() > 1) known += "[/" + policies + "]";
  }
  throw std::invalid_argument("partita::Plan: unknown strategy '" + name + "'; use one of " +
                              known);
}

std::string PatternAndPolicy::name() const {
  return name_of(pattern) + (policies_of(pattern).size() > 1 ? "/" + name_of(policy) : "");
}

std::string too_much_padding(const std::vector<Box>& boxes, Policy policy) {
  constexpr double most_times_the_work = 20;
  double cells = 0;
  const std::vector<IntBox> narrow = int_boxes(boxes);
  for (const IntBox& box : narrow) cells += box.cells();
  const double padded = padded_cells(narrow, policy);
  if (padded <= most_times_the_work * cells) return "";
  return "padding every box to the largest would be " + three_digits(padded / cells) +
         " times the work";
}

}  // namespace partita::detail
