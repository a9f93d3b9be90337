#include <fmt/format.h>

#include <set>

#include "miniapp/advise/sweep.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

Catalogue with_default(Catalogue catalogue, const std::string& workload) {
  for (auto& entry : catalogue.workloads) entry.by_default = entry.name == workload;
  return catalogue;
}

// Keeps the first workload that has a halo, since ghost cells are what small blocks cost. If it has
// a lambda, its hand-tuned kernel is left out, since a user's code would not have one.
void keep_one_workload(Case& the_case) {
  const auto with_halo = std::find_if(the_case.workloads.begin(), the_case.workloads.end(),
                                      [](const auto& one) { return bool(one.recipe.outline); });
  WorkloadChoice kept =
      with_halo != the_case.workloads.end() ? *with_halo : the_case.workloads.front();
  if (kept.recipe.runs(KernelKind::lambda) && kept.recipe.chain != KernelKind::tuned)
    kept.recipe.kernels = {KernelKind::lambda};
  the_case.workloads = {kept};
  the_case.measure.phases = the_case.measure.levels = false;
  the_case.measure.for_advice = true;
}

StrategyChoice in_packs(const Series& series, int pack, KernelKind kernel) {
  const Pattern pattern = PatternAndPolicy::named(series.strategy).pattern;
  const std::string label =
      fmt::format("{} {}={}", name_of(kernel), series.strategy, pack_text(pack));
  return {series.strategy,
          label,
          pattern == Pattern::separate
              ? separate_recipe({})
              : pattern_recipe(pattern, std::min(pack, FusedOptions::whole_phase)),
          /*rebuild=*/0,
          kernel,
          /*essential=*/false,
          pack};
}

// The largest packs go first. One that holds every box is the same as any larger one.
std::vector<StrategyChoice> strategies_for(const Sweep& sweep, const BlockSize& size,
                                           const std::set<int>& asked) {
  const std::vector<KernelKind>& kernels = sweep.workload().recipe.kernels;
  const bool has_lambda = sweep.workload().recipe.runs(KernelKind::lambda);
  std::vector<StrategyChoice> strategies;
  for (const Series& series : sweep.series) {
    const int present = sweep.present_pack_of(series);
    std::set<int> packs = series.only_pack() ? std::set{present} : asked;
    if (size.is_present) packs.insert(present);
    for (auto pack = packs.rbegin(); pack != packs.rend(); ++pack) {
      if (pack != packs.rbegin() && *pack >= size.most_boxes) continue;
      strategies.push_back(
          in_packs(series, *pack, has_lambda ? KernelKind::lambda : KernelKind::tuned));
      strategies.back().essential = pack == packs.rbegin() || (size.is_present && *pack == present);
    }
  }
  if (kernels.size() > 1) {
    strategies.push_back(in_packs(sweep.series.back(), all_boxes_in_a_pack, KernelKind::tuned));
    strategies.back().essential = true;
  }
  return strategies;
}

void add_notes(Sweep& sweep, std::size_t workloads) {
  const Case& the_case = sweep.present;
  sweep.notes = the_case.warnings;
  if (workloads > 1)
    sweep.notes.push_back(
        fmt::format("of the case's workloads, only {} is timed", sweep.workload().label));
  if (the_case.block_keys.sides.empty())
    sweep.notes.emplace_back(
        "these boxes are fixed: they are chopped to each size, but cannot be merged into larger "
        "ones. To try those, give the deck or the inputs file");
  if (the_case.block_keys.of_deck && the_case.block_keys.pack.empty())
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
  const bool is_deck = sweep.present.block_keys.of_deck;
  const Catalogue catalogue = with_default(all, is_deck ? "euler" : "stencil");
  if (is_deck) sweep.present = read_case(request.input, request.overrides, catalogue);
  const std::size_t workloads = sweep.present.workloads.size();
  keep_one_workload(sweep.present);

  const MeshOptions& mesh = sweep.present.layout.whole().mesh();
  sweep.ghosts = mesh.ghosts.value_or(sweep.workload().recipe.ghosts);
  sweep.present_pack = mesh.pack_size.value_or(all_boxes_in_a_pack);
  std::set<int> packs;
  for (const int pack :
       request.packs.empty() ? std::vector{1, 8, 64, all_boxes_in_a_pack} : request.packs)
    packs.insert(pack < limits::partitions ? pack : all_boxes_in_a_pack);

  const std::optional<OwnPattern>& own = sweep.present.own_pattern;
  const WorkloadRecipe& recipe = sweep.workload().recipe;
  const bool takes_codes_pattern = request.strategy.empty() && own &&
                                   recipe.runs(KernelKind::lambda) &&
                                   recipe.is_plain_lambda(KernelKind::lambda);
  if (takes_codes_pattern) sweep.series.push_back({name_of(own->launch.pattern)});
  if (!request.strategy.empty() && request.strategy != library_strategy)
    sweep.series.push_back({request.strategy});
  sweep.series.push_back({library_strategy});
  add_notes(sweep, workloads);

  const auto read_again = [&](const Names& cut) {
    Names overrides = request.overrides;
    overrides.insert(overrides.end(), cut.begin(), cut.end());
    Case the_case = read_case(request.input, overrides, catalogue);
    keep_one_workload(the_case);
    if (takes_codes_pattern) the_case.policies = {own->launch.policy};
    return the_case;
  };
  sweep.sizes = block_sizes(sweep.present, request.blocks, sweep.ghosts, read_again);
  for (BlockSize& size : sweep.sizes) {
    if (!size.the_case) continue;
    size.most_boxes = ranks::largest(size.the_case->layout.size());
    size.the_case->strategies = strategies_for(sweep, size, packs);
  }
  packs.insert({sweep.present_pack, sweep.present_pack_of(sweep.series.front())});
  if (recipe.kernels.size() > 1) packs.insert(all_boxes_in_a_pack);
  sweep.packs.assign(packs.begin(), packs.end());

  if (sweep.present.layout.share() == nullptr)
    sweep.on_a_share = [request, all](int ranks) {
      SweepRequest part = request;
      part.overrides.push_back(fmt::format("layout.share={}", ranks));
      return plan_sweep(part, all);
    };
  for (const BlockSize& size : sweep.sizes)
    if (size.the_case)
      for (const std::string& warning : size.the_case->warnings) add_once(sweep.notes, warning);
  return sweep;
}

}  // namespace partita
