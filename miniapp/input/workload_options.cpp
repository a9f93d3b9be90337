// Reads each built-in workload's options.
#include <fmt/format.h>

#include <set>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/input/catalogue.hpp"
#include "miniapp/input/step_options.hpp"
#include "miniapp/workloads/recipes.hpp"

namespace partita {
namespace {

constexpr int widest_stencil_radius = 8;

std::string read_kernel(Options& given) {
  return given.choice("kernel", {"both", "lambda", "tuned"});
}

WorkloadRecipe with_ghosts(int ghosts, WorkloadRecipe recipe) {
  recipe.ghosts = ghosts;
  return recipe;
}

WorkloadRecipe with_kernels(Options& given, WorkloadRecipe recipe) {
  const std::string kernel = read_kernel(given);
  if (kernel == "lambda") recipe.kernels.clear();
  if (kernel != "tuned") recipe.kernels.push_back(KernelKind::lambda);
  return recipe;
}

// Each key may be a list, and all combinations are run.
std::vector<FusionVariant> read_fusion_study(Options& triad) {
  const auto study = triad.find("fusion");
  if (!study) return {};
  Options options = study->options();
  const auto chosen = [&](const char* key, const auto& spellings) {
    const Names names(spellings.begin(), spellings.end());
    std::set<int> found;
    for (const Setting& item : options.get(key, Node::of(names[0])).items())
      found.insert(item.position(names));
    return found;
  };
  const auto lookups = chosen("lookup", FusionVariant::lookup_names);
  const auto descriptors = chosen("descriptors", FusionVariant::descriptor_names);
  const auto calls = chosen("dispatch", FusionVariant::call_names);
  options.finish();

  std::vector<FusionVariant> variants;
  for (const int lookup : lookups)
    for (const int descriptor : descriptors)
      for (const int call : calls)
        variants.push_back({static_cast<FusionVariant::Lookup>(lookup),
                            static_cast<FusionVariant::Descriptors>(descriptor),
                            static_cast<FusionVariant::Call>(call)});
  return variants;
}

WorkloadRecipe read_triad(Options& given) {
  TriadOptions options;
  options.indexing =
      static_cast<TriadOptions::Indexing>(given.position("indexing", {"flat", "rows", "cells"}));
  options.study = read_fusion_study(given);
  return with_kernels(given, triad_recipe(options));
}

bool read_staged(Options& given) {
  const std::string buffers = given.choice("buffers", {"auto", "device", "staged"});
  return buffers == "auto" ? build().gpu && !ranks::takes_gpu_memory() : buffers == "staged";
}

std::array<bool, 3> read_periodic(Options& given) {
  return given.get("periodic", Node::of(false)).flag_for_each_axis();
}

HaloOptions read_halo_options(Options& given, int ghosts, const Names& levels) {
  HaloOptions options;
  options.rules.widths.fill(ghosts);
  const std::string coupling = given.choice("levels", levels);
  options.rules.coupled = coupling != "independent";
  options.conservative = coupling == "conservative";
  if (options.conservative) options.rules.prolongation = Prolongation::minmod;
  options.rules.periodic = read_periodic(given);
  options.staged = read_staged(given);
  return options;
}

Names take_periodic_default(Options& given, const Layout& layout) {
  if (const auto& periodic = layout.mesh().periodic) {
    Node axes = Node::empty(Node::Kind::list);
    for (int axis = 0; axis < layout.dimensions(); ++axis)
      axes.children.push_back(Node::of((*periodic)[axis]));
    given.get("periodic", std::move(axes));
  }
  return {};
}

Names take_stencil_defaults(Options& given, const Layout& layout) {
  const MeshOptions& mesh = layout.mesh();
  Names notes;
  if (mesh.ghosts && !given.find("radius")) {
    const int radius = std::clamp(*mesh.ghosts, 1, widest_stencil_radius);
    given.get("radius", Node::of(std::int64_t{radius}));
    if (radius != *mesh.ghosts)
      notes.push_back(
          fmt::format("the layout has {} ghost cells, but the stencil's radius is {}, "
                      "the nearest that it takes",
                      *mesh.ghosts, radius));
  }
  take_periodic_default(given, layout);
  return notes;
}

WorkloadRecipe read_stencil(Options& given) {
  StencilOptions options;
  options.ghost_cells = given.choice("halo", {"copy", "direct"}) == "copy";
  options.halo = read_halo_options(given, given.integer("radius", 1, 1, widest_stencil_radius),
                                   {"independent", "coupled"});
  options.halo.rules.corners = given.get("corners", Node::of(false)).flag();
  if (options.halo.rules.corners && !options.ghost_cells)
    given.required("corners").fail("needs halo: copy, since halo: direct has no ghost cells");
  options.components = given.integer("components", 1, 1, 64);
  const int flops = given.integer("flops", 0, 0, 4096);
  if (flops % 2 != 0) given.required("flops").fail("must be even, since they are multiply-adds");
  options.multiply_adds = flops / 2;
  options.with_lambda = read_kernel(given) != "tuned";
  return with_kernels(given, with_ghosts(options.radius(), stencil_recipe(options)));
}

WorkloadRecipe read_euler(Options& given) {
  const HaloOptions halo =
      read_halo_options(given, euler::ghosts, {"independent", "coupled", "conservative"});
  const std::string kernel = read_kernel(given);
  return with_kernels(given, with_ghosts(euler::ghosts, euler_recipe({halo, kernel != "tuned"})));
}

WorkloadRecipe read_step(Options& given) {
  given.choice("kernel", {"lambda"});
  const int ghosts = given.integer("ghosts", 1, 1, widest_stencil_radius);
  return with_ghosts(ghosts,
                     step_recipe(read_step_description(
                         given, read_halo_options(given, ghosts, {"independent", "coupled"}))));
}

WorkloadRecipe read_sieve(Options& given) {
  const Setting from = given.get("from", Node::of(std::uint64_t{0}));
  SieveOptions options{from.unsigned_whole(),
                       given.get("to", Node::of(std::uint64_t{1'000'000'000})).unsigned_whole(),
                       {}};
  if (const auto list = given.find("list")) options.list = list->text();
  if (options.from > options.to)
    from.fail(fmt::format("is {}, which is above 'to', {}", options.from, options.to));
  return sieve_recipe(options);
}

WorkloadRecipe read_average(Options& given) {
  AverageOptions options{given.choice("method", {"team", "staged"}) == "staged", 1, false};
  if (!options.staged) {
    options.unroll = given.integer("unroll", build().gpu ? 4 : 8, 1, 8);
    if ((options.unroll & (options.unroll - 1)) != 0)
      given.required("unroll").fail("must be 1, 2, 4 or 8");
    options.vector_loads = given.choice("loads", {"vector", "scalar"}) == "vector";
  }
  return average_recipe(options);
}

WorkloadRecipe read_spread(Options& given) {
  return spread_recipe({given.integer("width", 6, 2, spread::widest_window),
                        given.integer("particles", 1, 1, 16),
                        given.choice("distribution", {"uniform", "clustered"}) == "clustered",
                        given.choice("order", {"shuffled", "sorted"}) == "shuffled",
                        given.choice("method", {"output", "input"}) == "output"});
}

}  // namespace

std::vector<CatalogueEntry<WorkloadRecipe>> built_in_workloads() {
  return {{"triad", read_triad},
          {"stencil", read_stencil, true, take_stencil_defaults},
          {"sieve", read_sieve},
          {"euler", read_euler, false, take_periodic_default},
          {"step", read_step, false, take_periodic_default,
           "{fields: {u: 1}, kernels: [{name: k, writes: [u]}]}"},
          {"average", read_average, false},
          {"spread", read_spread, false}};
}

}  // namespace partita
