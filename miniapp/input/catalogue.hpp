// The workloads and strategies that a case can name. Each reads its own options.
#pragma once

#include "miniapp/strategies/strategy.hpp"
#include "miniapp/workloads/workload.hpp"

namespace partita {

template <class Recipe>
struct CatalogueEntry {
  std::string name;
  std::function<Recipe(Options&)> read;
  bool by_default = true;  // whether a case that names none runs it
};

struct Catalogue {
  std::vector<CatalogueEntry<WorkloadRecipe>> workloads;
  std::vector<CatalogueEntry<StrategyRecipe>> strategies;
};

WorkloadRecipe triad_recipe(Options& options);
WorkloadRecipe stencil_recipe(Options& options);
WorkloadRecipe sieve_recipe(Options& options);
WorkloadRecipe average_recipe(Options& options);
WorkloadRecipe spread_recipe(Options& options);

StrategyRecipe separate_recipe(Options& options);
StrategyRecipe instances_recipe(Options& options);
StrategyRecipe graph_recipe(Options& options);
StrategyRecipe tasks_recipe(Options& options);
StrategyRecipe fused_recipe(Options& options);

inline Catalogue built_in_catalogue() {
  return {{
              {"triad", triad_recipe},
              {"stencil", stencil_recipe},
              {"sieve", sieve_recipe},
              {"average", average_recipe, false},
              {"spread", spread_recipe, false},
          },
          {
              {"separate", separate_recipe},
              {"instances", instances_recipe},
              {"graph", graph_recipe},
              {"tasks", tasks_recipe},
              {"fused", fused_recipe},
          }};
}

}  // namespace partita
