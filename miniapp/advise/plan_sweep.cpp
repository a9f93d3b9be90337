#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "miniapp/advise/sweep.hpp"

namespace partita {
namespace {

// What Parthenon's codes launch on a GPU.
constexpr const char* pattern_of_decks = "team-per-row";

Catalogue with_default(Catalogue catalogue, const std::string& workload) {
  for (auto& entry : catalogue.workloads) entry.by_default = entry.name == workload;
  return catalogue;
}

// The first that has a halo, as that is what block size trades against; as a lambda, if it has one.
void keep_one_workload(Case& run) {
  const auto with_halo = std::find_if(run.workloads.begin(), run.workloads.end(),
                                      [](const auto& one) { return bool(one.recipe.outline); });
  WorkloadChoice kept = with_halo != run.workloads.end() ? *with_halo : run.workloads.front();
  if (kept.recipe.runs(KernelKind::lambda)) kept.recipe.kernels = {KernelKind::lambda};
  run.workloads = {kept};
  run.measure.phases = run.measure.levels = false;
  run.measure.for_advice = true;
}

// A pack that holds every box is the same as any larger one.
void keep_distinct_packs(Case& run) {
  const int boxes = ranks::largest(run.layout.size());
  std::set<std::string> has_all;
  std::vector<StrategyChoice> kept;
  for (auto one = run.strategies.rbegin(); one != run.strategies.rend(); ++one)
    if (pack_of(*one) < boxes || has_all.insert(one->name).second) kept.push_back(*one);
  run.strategies = kept;
}

std::string strategies_for(const Sweep& sweep) {
  Names entries;
  for (const Series& series : sweep.series) {
    if (series.strategy == "separate") entries.emplace_back("{name: separate, label: separate=1}");
    for (const int pack : series.strategy == "separate" ? std::vector<int>{} : sweep.packs)
      entries.push_back(fmt::format("{{name: {0}, label: {0}={1}, batch: {1}}}", series.strategy,
                                    pack_text(pack)));
  }
  return fmt::format("strategies=[{}]", fmt::join(entries, ", "));
}

void add_notes(Sweep& sweep, std::size_t workloads) {
  const Case& run = sweep.present;
  sweep.notes = run.warnings;
  if (workloads > 1)
    sweep.notes.push_back(
        fmt::format("of the case's workloads, only {} is timed", sweep.workload().label));
  if (run.block_keys.sides.empty())
    sweep.notes.emplace_back(
        "these boxes are fixed: they are chopped to each size, but cannot be merged into larger "
        "ones. To try those, give the deck or the inputs file");
  if (run.block_keys.must_divide && run.block_keys.pack.empty())
    sweep.notes.emplace_back("this code's deck has no key for the pack size");
  if (sweep.ghosts != sweep.workload().recipe.ghosts)
    sweep.notes.push_back(fmt::format(
        "the ghost column is for your code's width of {}, but the times are for {}'s width of {}",
        sweep.ghosts, sweep.workload().label, sweep.workload().recipe.ghosts));
}

}  // namespace

Sweep plan_sweep(const SweepRequest& request, const Catalogue& all) {
  Sweep sweep;
  sweep.present = read_case(request.input, request.overrides, with_default(all, "stencil"));
  const bool is_deck = sweep.present.block_keys.must_divide;
  const Catalogue catalogue = with_default(all, is_deck ? "euler" : "stencil");
  if (is_deck) sweep.present = read_case(request.input, request.overrides, catalogue);
  const std::size_t workloads = sweep.present.workloads.size();
  keep_one_workload(sweep.present);

  const MeshOptions& mesh = sweep.present.layout.whole().mesh();
  sweep.ghosts = mesh.ghosts.value_or(sweep.workload().recipe.ghosts);
  sweep.present_pack = mesh.pack_size.value_or(all_boxes_in_a_pack);
  std::set<int> packs;
  for (const int pack : request.packs.empty()
                            ? std::vector{1, 8, 64, all_boxes_in_a_pack, sweep.present_pack}
                            : request.packs)
    packs.insert(pack < limits::partitions ? pack : all_boxes_in_a_pack);
  if (request.strategy == "separate") packs.insert(1);
  sweep.packs.assign(packs.begin(), packs.end());

  std::string own = request.strategy;
  if (own.empty() && is_deck && sweep.workload().recipe.runs(KernelKind::lambda))
    own = pattern_of_decks;
  if (!own.empty() && own != library_strategy) sweep.series.push_back({own});
  sweep.series.push_back({library_strategy});
  if (own == "separate") sweep.present_pack = 1;
  add_notes(sweep, workloads);

  sweep.sizes = block_sizes(sweep.present, request.blocks, sweep.ghosts, [&](const Names& cut) {
    Names overrides = request.overrides;
    overrides.insert(overrides.end(), cut.begin(), cut.end());
    overrides.push_back(strategies_for(sweep));
    Case run = read_case(request.input, overrides, catalogue);
    keep_one_workload(run);
    keep_distinct_packs(run);
    return run;
  });
  for (const BlockSize& size : sweep.sizes)
    if (size.run)
      for (const std::string& warning : size.run->warnings) add_once(sweep.notes, warning);
  return sweep;
}

}  // namespace partita
