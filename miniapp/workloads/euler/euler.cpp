// The euler workload: its fields, start and check. The files beside this one hold the kernels.
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/euler/oracle.hpp"
#include "miniapp/workloads/euler/physics.hpp"
#include "miniapp/workloads/euler/steps.hpp"
#include "miniapp/workloads/recipes.hpp"

namespace partita::euler {
namespace {

// seed_of(c) is the seed of a cell's component c.
template <class Seed>
KOKKOS_INLINE_FUNCTION State start_state(const Seed& seed_of) {
  return conserved(
      {{seed_of(0), seed_of(1) - 1.5, seed_of(2) - 1.5, seed_of(3) - 1.5, seed_of(4)}});
}

double start_component(const Point& cell, int component) {
  const std::int64_t i = cell[0], j = cell[1], k = cell[2];
  return start_state(KOKKOS_LAMBDA(int c) { return seed(i, j, k, c); })[component];
}

// Unless the levels are conservative, all cells have a width of 1.
CellSize cell_size(const Mesh& mesh, int level) {
  const Layout& layout = mesh.layout();
  const Point ratios = layout.ratios_between(0, mesh.is_conservative() ? level : 0);
  CellSize size{};
  for (int axis = 0; axis < 3; ++axis)
    size.per_width[axis] = axis < layout.dimensions() ? static_cast<double>(ratios[axis]) : 0;
  return size;
}

Array<CellSize> cell_sizes_of(const Mesh& mesh) {
  if (mesh.is_outline()) return {};
  std::vector<CellSize> sizes;
  for (const Partition& box : mesh.layout().partitions())
    sizes.push_back(cell_size(mesh, box.level));
  return upload("euler cell sizes", sizes);
}

}  // namespace

LevelWeights weights_of(const Mesh& mesh, const Fields& fields, double kept, int axis) {
  std::vector<double> weights;
  for (int level = 0; mesh.is_conservative() && level < mesh.layout().level_count(); ++level)
    weights.push_back((1 - kept) * cell_size(mesh, level).per_width[axis]);
  return LevelWeights(weights).times(fields.dt.value);
}

Fields::Fields(Mesh& mesh, bool with_lambda)
    : conserved(mesh.add_field<double>("euler state", components, start_component)),
      midway(mesh.add_field<double>("euler state midway", components, start_component)),
      dt(mesh.add_reduced_value("euler dt")),
      flux_sums(mesh.add_flux_register(components)),
      cell_sizes(cell_sizes_of(mesh)) {
  if (!with_lambda) return;
  primitives = mesh.add_field<double>("euler primitives", components);
  for (int axis = 0; axis < mesh.layout().dimensions(); ++axis)
    fluxes.push_back(mesh.add_field<double>("euler fluxes", components));
}

namespace {

struct StartState {
  KOKKOS_FUNCTION double operator()(const SeededCell& cell, int component) const {
    return start_state([&](int c) { return seed(cell.i, cell.j, cell.k, c); })[component];
  }
};

class Euler : public Workload {
 public:
  Euler(const Layout& layout, const Options& options)
      : mesh_(layout, options.halo, Mesh::Purpose::running), fields_(mesh_, options.with_lambda) {
    program_ = chained_step(mesh_, fields_);
    if (options.with_lambda) {
      lambda_program_ = lambda_step(mesh_, fields_);
      lambda_obstacle_.clear();
    }
    traits_.checked_steps = checked_steps;
    // Every sample should see a rough flow, and not a gas that has come to rest.
    traits_.most_steps = traits_.steps_between_reseeding = 256;
    traits_.items = static_cast<double>(layout.cells());
    traits_.unit = "zone-cycles";
    traits_.time_each_phase = true;
    traits_.lists_phases = true;
    traits_.checks = {"every cell after 2 steps against a plain computation on the host"};
    traits_.notes = mesh_.notes();
  }

  void poison() override {
    reseed();
    cells_.set(fields_.midway, Poison{});
    Kokkos::deep_copy(fields_.dt.value, not_a_number);
    for (const Field<double>& flux : fields_.fluxes) Kokkos::deep_copy(flux.values, not_a_number);
    if (fields_.primitives.storage) Kokkos::deep_copy(fields_.primitives.values, not_a_number);
    for (const Program* program : {&program_, &lambda_program_}) program->reset();
  }

  // Ghost cells that no box fills keep this state, as the boundary condition. A kernel that is
  // timed alone needs a valid state midway too, and may leave fluxes in the register.
  void reseed() override {
    fields_.flux_sums.fluxes.clear();
    frames_.set(fields_.conserved, StartState{});
    frames_.set(fields_.midway, StartState{});
  }

  Check check() override {
    if (!expected_)
      expected_.emplace(oracle(mesh_.layout(), mesh_.rules(), mesh_.is_conservative()));
    return cells_.check(fields_.conserved, *expected_);
  }

 private:
  Mesh mesh_;
  Fields fields_;
  Cells cells_{*fields_.conserved.storage};
  Cells frames_{*fields_.conserved.storage, mesh_.rules()};
  std::optional<ExpectedValues> expected_;
};

Footprint footprint_of(const Layout& layout, const Options& options) {
  const double field = sizeof(double) * Storage::estimate_in_frames(layout, ghosts, components);
  const double own_cells = sizeof(double) * components * static_cast<double>(layout.cells());
  const double messages = layout.share() != nullptr ? 2 * (field - own_cells) : 0;
  const int fields = options.with_lambda ? 3 + layout.dimensions() : 2;
  return {fields * field + messages, own_cells, 2 * own_cells,
          10000.0 * layout.size() + (on_gpu ? field / 32 : 0)};
}

Program outline_of(const Layout& layout, const Options& options) {
  Mesh mesh(layout, options.halo, Mesh::Purpose::outline);
  const Fields fields(mesh, options.with_lambda);
  return options.with_lambda ? lambda_step(mesh, fields) : chained_step(mesh, fields);
}

}  // namespace
}  // namespace partita::euler

namespace partita {

WorkloadRecipe euler_recipe(const euler::Options& options) {
  WorkloadRecipe recipe{
      [options](const Layout& layout) { return euler::footprint_of(layout, options); },
      [options](const Layout& layout) { return std::make_unique<euler::Euler>(layout, options); },
      [options](const Layout& layout) { return euler::outline_of(layout, options); }, true};
  recipe.chain = KernelKind::tuned;
  return recipe;
}

}  // namespace partita
