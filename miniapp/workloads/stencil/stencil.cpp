// The stencil workload: its fields and check. The files beside this one hold the kernels.
#include <cmath>

#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/recipes.hpp"
#include "miniapp/workloads/stencil/direct.hpp"
#include "miniapp/workloads/stencil/oracle.hpp"

namespace partita {
namespace {

// A lone cell loses three quarters of its value in a step, and denormals are slow.
constexpr int most_stencil_steps = 256;

// The whole layout is checked, so that all ranks refuse it together.
Mesh stencil_mesh(const Layout& own, const StencilOptions& options, Mesh::Purpose purpose) {
  const Layout& layout = own.whole();
  for (int p = 0; p < layout.size(); ++p) {
    const Box frame = grown(layout[p].box, options.radius(), layout.dimensions());
    if (frame.volume() / static_cast<double>(frame.extent(layout.dimensions() - 1)) >
        most_stencil_stride)
      throw Unsupported(name_box(layout, p) + " has a cross-section of 2^27 cells or more");
  }
  return {own, options.halo, purpose};
}

StencilFields add_stencil_fields(Mesh& mesh, const StencilOptions& options) {
  return {mesh.add_field<double>("stencil even", options.components),
          mesh.add_field<double>("stencil odd", options.components)};
}

// The tuned kernel of halo: direct has fields of its own.
bool has_ghosted_fields(const StencilOptions& options) {
  return options.ghost_cells || options.with_lambda;
}

// Two fields that a step may work on.
struct CheckedBuffers {
  explicit CheckedBuffers(const StencilFields& fields)
      : fields(fields), cells(*fields[0].storage) {}

  StencilFields fields;
  Cells cells;
};

class Stencil : public Workload {
 public:
  Stencil(const Layout& layout, const StencilOptions& options)
      : options_(options), mesh_(stencil_mesh(layout, options, Mesh::Purpose::running)) {
    if (has_ghosted_fields(options)) add_ghosted_programs();
    if (!options.ghost_cells) {
      DirectFields& direct = direct_.emplace(mesh_, options_);
      program_ = stencil_step(mesh_, options_, direct.update());
      buffers_.emplace_back(direct.buffers().fields);
    }

    traits_.checked_steps = checked_stencil_steps;
    traits_.most_steps = traits_.steps_between_reseeding = most_stencil_steps;
    traits_.items = static_cast<double>(layout.cells()) * options.components;
    traits_.bytes = 2 * sizeof(double) * traits_.items;
    traits_.time_each_phase = true;
    traits_.checks = {"every cell after 3 steps against a dense computation on the host"};
    if (mesh_.rules().corners)
      traits_.checks.emplace_back("every ghost cell that the last step filled");
    traits_.notes = mesh_.notes();
  }

  // Ghost cells that no box fills are the boundary condition, 0.
  void poison() override {
    for (const auto& [fields, cells] : buffers_) {
      for (const Field<double>& field : fields) Kokkos::deep_copy(field.values, 0.0);
      cells.set(fields[1], Poison{});
    }
    reseed();
  }

  void reseed() override {
    for (const auto& [fields, cells] : buffers_) cells.set(fields[0], Seeds{});
  }

  Check check() override {
    if (!expected_) {
      const ExpectedStencil expected = expected_stencil(mesh_.layout(), options_);
      expected_.emplace(expected.cells, options_.components);
      expected_ghosts_.emplace(expected.ghosts, options_.components);
    }
    const auto& [fields, cells] = written_buffers();
    Check result = cells.check(fields[1], *expected_);
    if (result.fault.empty() && mesh_.rules().corners) result.fault = check_ghosts();
    return result;
  }

  std::vector<Reference> references() override {
    const auto copy = [&fields = buffers_.back().fields,
                       cells = static_cast<std::int64_t>(traits_.items)] {
      plain_scale(fields[1].values.data(), 0.5, fields[0].values.data(), cells);
    };
    return {{"unpartitioned-copy", copy, false, traits_.bytes}};
  }

 private:
  void add_ghosted_programs() {
    fields_ = add_stencil_fields(mesh_, options_);
    buffers_.emplace_back(fields_);
    if (options_.ghost_cells)
      program_ = stencil_step(mesh_, options_, ghosted_update({options_, fields_}));
    if (!options_.with_lambda) return;
    lambda_program_ = stencil_step(mesh_, options_, lambda_update(mesh_, options_, fields_));
    lambda_obstacle_.clear();
  }

  // Those of a kernel that has not run are still poisoned.
  const CheckedBuffers& written_buffers() const {
    const CheckedBuffers& first = buffers_.front();
    return buffers_.size() == 1 || !std::isnan(first.cells.sum(first.fields[1])) ? first
                                                                                 : buffers_.back();
  }

  // No update reads an edge or a corner, so the answer cannot vouch for them.
  std::string check_ghosts() const {
    const Layout& layout = mesh_.layout();
    std::vector<Cells::Region> shells;
    for (int p = 0; p < layout.size(); ++p)
      for (const Box& cells : ghost_shell(layout[p].box, options_.radius(), layout.dimensions()))
        shells.push_back({fields_[0].storage->blocks[p], cells});
    const Check ghosts = Cells(shells, options_.components).check(fields_[0], *expected_ghosts_);
    return ghosts.fault.empty() ? "" : "among the ghost cells, " + ghosts.fault;
  }

  StencilOptions options_;
  Mesh mesh_;
  StencilFields fields_{};
  std::optional<DirectFields> direct_;
  std::vector<CheckedBuffers> buffers_;
  std::optional<ExpectedValues> expected_;
  std::optional<ExpectedValues> expected_ghosts_;
};

Footprint stencil_footprint(const Layout& layout, const StencilOptions& options) {
  const double own = sizeof(double) * static_cast<double>(layout.cells());
  const double cells = own * options.components;
  const double ghosted =
      sizeof(double) * Storage::estimate_in_frames(layout, options.radius(), options.components);
  const double shells = ghosted - cells;
  double data = layout.share() != nullptr ? 2 * shells : 0;  // the messages
  // A box has about ten neighbours, and the tuned kernel has a piece of it for both parities.
  double tables = 3000.0 * layout.size() + (on_gpu ? own / 32 : 0);
  if (has_ghosted_fields(options)) data += 2 * ghosted;
  if (!options.ghost_cells) {
    const bool has_frames = options.halo.rules.coupled || layout.share() != nullptr;
    data += 2 * (sizeof(double) * options.components *
                     Storage::estimate_compact(layout, DirectFields::overrun(options)) +
                 (has_frames ? ghosted : 0));
    // A wide chain may run unchained, and then stores its temporary for each parity.
    if (options.with_lambda && options.components * options.radius() > 1) data += 2 * ghosted;
    tables += shells / options.components / 4;  // a link stands for a ghost cell at most
  }
  const double checked_ghosts = options.halo.rules.corners ? shells : 0;
  return {data, cells + checked_ghosts, cells + own + checked_ghosts, tables};
}

Program stencil_outline(const Layout& layout, const StencilOptions& options) {
  Mesh mesh = stencil_mesh(layout, options, Mesh::Purpose::outline);
  return stencil_step(mesh, options,
                      update_of(KernelKind::tuned, add_stencil_fields(mesh, options)));
}

}  // namespace

WorkloadRecipe stencil_recipe(const StencilOptions& options) {
  WorkloadRecipe recipe{
      [options](const Layout& layout) { return stencil_footprint(layout, options); },
      [options](const Layout& layout) { return std::make_unique<Stencil>(layout, options); },
      [options](const Layout& layout) { return stencil_outline(layout, options); }, true};
  if (!options.ghost_cells) recipe.chain = KernelKind::lambda;
  return recipe;
}

}  // namespace partita
