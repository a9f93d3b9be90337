#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "miniapp/input/catalogue.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

std::string describe(const std::string& key, Node* given, const Setting::Accepted& accepted) {
  const auto found = accepted.find(key);
  const std::string allowed = found != accepted.end() ? found->second : "";
  if (given == nullptr || given->kind != Node::Kind::scalar) return key;
  const std::string value = scalar_text(given->value);
  return allowed.empty() || allowed == value ? fmt::format("{}={}", key, value)
                                             : fmt::format("{}={}({})", key, value, allowed);
}

template <class Recipe>
void print_options(std::ostream& out, const std::vector<CatalogueEntry<Recipe>>& entries) {
  for (const CatalogueEntry<Recipe>& entry : entries) {
    Node given = parse_yaml(entry.least_options, entry.name);
    Setting::Accepted accepted;
    Options options = Setting(given, "", entry.name, &accepted).options();
    entry.read(options);
    Names described;
    for (const std::string& key : options.known_keys())
      add_once(described, describe(key, given.find(key), accepted));
    print_paragraph(out, fmt::format("  {:<14}", entry.name),
                    fmt::format("{}", fmt::join(described, ", ")));
  }
}

}  // namespace

std::string describe_options(const Catalogue& catalogue) {
  std::ostringstream out;
  out << "Workloads, with their options as key=default(values). Each also takes a label and a "
         "shape.\n"
         "Change one as in --set workloads.stencil.radius=2.\n";
  print_options(out, catalogue.workloads);
  out << "\nStrategies. Each also takes a label and rebuild, and batch may be a list.\n";
  print_options(out, catalogue.strategies);
  return out.str();
}

}  // namespace partita
