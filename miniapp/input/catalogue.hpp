// The workloads and strategies that a case can name, each with the function that reads its options.
#pragma once

#include "miniapp/settings/setting.hpp"
#include "miniapp/strategies/strategy.hpp"
#include "miniapp/workloads/workload.hpp"
#include "partita/benchmarking.hpp"

namespace partita {

template <class Recipe>
struct CatalogueEntry {
  std::string name;
  std::function<Recipe(Options&)> read;
  bool by_default = true;  // whether a case that names none runs it

  // Fills in the options that the layout's own settings imply. Returns notes for the user.
  Names (*take_defaults)(Options&, const Layout&) = nullptr;

  const char* least_options = "{}";  // with which it can be read, as YAML
};

template <class Recipe>
Names names_in(const std::vector<CatalogueEntry<Recipe>>& entries, bool defaults_only = false) {
  Names names;
  for (const auto& entry : entries)
    if (entry.by_default || !defaults_only) names.push_back(entry.name);
  return names;
}

std::vector<CatalogueEntry<WorkloadRecipe>> built_in_workloads();
std::vector<CatalogueEntry<StrategyRecipe>> built_in_strategies();

using SampleClock = double (*)();

inline double steady_seconds() {
  static const Stopwatch since_first_call;
  return since_first_call.seconds();
}

struct Catalogue {
  std::vector<CatalogueEntry<WorkloadRecipe>> workloads;
  std::vector<CatalogueEntry<StrategyRecipe>> strategies;
  SampleClock clock = steady_seconds;  // for samples; a test has its own
};

inline Catalogue built_in_catalogue() { return {built_in_workloads(), built_in_strategies()}; }

// Each workload's and strategy's options. They are found by watching what its reader asks for, so
// they cannot differ from what a case may hold.
std::string describe_options(const Catalogue& catalogue);

}  // namespace partita
