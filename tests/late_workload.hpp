#pragma once

#include "tests/support.hpp"

namespace partita::test {

// Adds the workload "late": a triad that calls `interrupt` just before it is made.
inline Catalogue with_late_workload(void (*interrupt)()) {
  Catalogue catalogue = built_in_catalogue();
  catalogue.workloads.push_back(
      {"late", [interrupt, read_triad = catalogue.workloads[0].read](Options& options) {
         WorkloadRecipe recipe = read_triad(options);
         recipe.create = [interrupt, create = recipe.create](const Layout& layout) {
           interrupt();
           return create(layout);
         };
         return recipe;
       }});
  return catalogue;
}

}  // namespace partita::test
