// A validated case: everything that a run needs, with nothing allocated yet.
#pragma once

#include <filesystem>

#include "miniapp/input/catalogue.hpp"
#include "miniapp/input/selection.hpp"
#include "miniapp/input/shapes.hpp"
#include "partitions/readers/layout_file.hpp"

namespace partita {

struct WorkloadChoice {
  std::string name;
  std::string label;  // unique in the case
  Node options;
  ShapeSweep sweep;
  WorkloadRecipe recipe;
};

struct StrategyChoice {
  std::string name;
  std::string label;
  StrategyRecipe recipe;
  int rebuild = 0;  // the steps after which the set-up is built again; 0 for never
  std::optional<KernelKind> only_kernel = {};
  bool essential = false;  // so that no budget leaves it out
  int pack = 0;            // the boxes in a launch, in a sweep of `advise`

  bool has_instances() const { return recipe.pattern == Pattern::instances; }
};

struct MeasureOptions {
  int samples = 0;  // 0 is automatic
  int steps = 0;
  bool phases = true;
  bool levels = true;
  bool early_stop = true;
  bool trace = false;
  bool for_advice = false;    // with no references, and no rounds to settle a close result
  bool only_summary = false;  // so that what the summary does not say need not be settled
  bool has_budget = false;    // from the user, which then takes the place of the cap on rounds
  SampleClock clock = steady_seconds;

  bool stops_early() const { return early_stop && samples == 0; }
};

// How the code that a deck is for launches most of its kernels, on this kind of machine.
struct OwnPattern {
  std::string code;
  PatternAndPolicy launch;
};

struct Case {
  std::string source;
  Layout layout;              // under MPI, this rank's share
  std::string layout_format;  // what its file was read as; empty if it has none
  bool leaves_only = false;
  BlockKeys block_keys;
  std::optional<OwnPattern> own_pattern;
  std::vector<std::filesystem::path> files;  // all that the case reads, itself included
  std::vector<WorkloadChoice> workloads;
  std::vector<StrategyChoice> strategies;
  std::vector<Policy> policies;
  int instances = 0;
  Deal deal;
  MeasureOptions measure;
  Node resolved;  // the case as given, with every default filled in
  std::vector<std::string> warnings;

  // What all the ranks that run hold between them.
  const Layout& all_boxes() const { return layout.stands_alone() ? layout : layout.whole(); }
};

// `input` is a YAML case, or a layout file or folder, which runs with the defaults.
// `overrides` are dotted.key=value. Both throw InputError.
Case read_case(const std::filesystem::path& input, const std::vector<std::string>& overrides,
               const Catalogue& catalogue);
Case resolve_case(Node document, const std::filesystem::path& input,
                  const std::vector<std::string>& overrides, const Catalogue& catalogue);

}  // namespace partita
