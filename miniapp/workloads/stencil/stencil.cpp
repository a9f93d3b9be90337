// The stencil workload: its options, fields and check. The kernels are in the files beside this
// one.
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/catalogue.hpp"
#include "miniapp/workloads/fields.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/reference.hpp"
#include "partitions/stencil_graph.hpp"

namespace partita {
namespace {

// A lone cell loses three quarters of its value in a step, and denormals are slow.
constexpr int most_stencil_steps = 256;

struct ExpectedStencil {
  const double* values;
  std::int64_t cells;
  KOKKOS_FUNCTION double operator()(const Cell& cell, int component) const {
    return values[component * cells + cell.number];
  }
};

HaloPlan checked_plan(const Layout& layout, const StencilOptions& options) {
  if (options.halo.coupled)
    if (const auto obstacle = obstacle_to_coupling(layout))
      throw Unsupported("the levels cannot be coupled: " + *obstacle);
  const std::vector<Box> domains = layout.domains();
  const bool periodic = options.halo.periodic != std::array<bool, 3>{};
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    const auto refuse = [&](const char* cause) {
      throw Unsupported("box " + to_string(box, layout.dimensions()) + " (" +
                        layout.origin(p).text() + ") " + cause);
    };
    if (periodic && !(intersection(box, domains[layout[p].level]) == box))
      refuse("lies outside the periodic domain");
    const Box block = Storage::block_of(box, options.ghost_width(), layout.dimensions());
    if (block.volume() / static_cast<double>(block.extent(layout.dimensions() - 1)) >
        most_stencil_stride)
      refuse("has a cross-section of 2^27 cells or more");
  }
  return plan_halos(layout, options.halo);
}

Program stencil_outline(const Layout& layout, const HaloPlan& plan, const StencilOptions& options) {
  return {stencil_graph(layout, plan, options.ghost_cells),
          neighbour_graph(plan, 8.0 * options.components),
          {}};
}

class Stencil : public Workload {
 public:
  Stencil(const Layout& layout, const StencilOptions& options)
      : options_(options), storage_(layout, options.ghost_width()) {
    const HaloPlan plan = checked_plan(layout, options);
    program_ = stencil_outline(layout, plan, options);
    add_phases({options_, storage_, plan, {fields_[0].data(), fields_[1].data()}});

    traits_.checked_steps = checked_stencil_steps;
    traits_.most_steps = most_stencil_steps;
    traits_.items = static_cast<double>(layout.cells()) * options.components;
    traits_.bytes = 2 * sizeof(double) * traits_.items;
    traits_.time_each_phase = true;
    traits_.checks = {"every cell after 3 steps against a dense reference on the host"};
  }

  // Ghost cells that no box fills are the boundary condition, 0.
  void poison() override {
    for (const Array<double>& field : fields_) Kokkos::deep_copy(field, 0.0);
    cells_.poison(fields_[1]);
    reseed();
  }

  void reseed() override { cells_.seed_field(fields_[0], 0); }

  Check check() override {
    if (expected_.size() == 0)
      expected_ = upload("stencil reference", reference_stencil(storage_.layout(), options_));
    Check result = cells_.check(
        fields_[1], ExpectedStencil{expected_.data(), storage_.layout().cells()}, fields_[0]);
    Kokkos::deep_copy(fields_[0], 0.0);  // it held the errors
    reseed();
    return result;
  }

  std::vector<Reference> references() override {
    const auto cells = static_cast<std::int64_t>(traits_.items);
    return {{"unpartitioned-copy",
             [this, cells] { plain_scale(fields_[1].data(), 0.5, fields_[0].data(), cells); },
             false, traits_.bytes}};
  }

 private:
  void add_phases(const StencilBuffers& buffers) {
    const TaskGraph& graph = program_.graph;
    std::vector<std::vector<int>> partitions(graph.phases.size());
    for (const Task& task : graph.tasks) partitions[task.phase].push_back(task.partition);
    for (std::size_t phase = 0; phase < partitions.size(); ++phase) {
      const std::string& name = graph.phases[phase];
      if (name == stencil_phase::halo)
        add_halo_copy(program_, buffers, partitions[phase]);
      else if (name == stencil_phase::coarse_halo)
        add_coarse_halo(program_, buffers, partitions[phase]);
      else if (name == stencil_phase::average)
        add_average_down(program_, buffers, partitions[phase]);
      else if (options_.ghost_cells)
        add_ghosted_update(program_, buffers, partitions[phase]);
      else
        links_ = add_direct_update(program_, buffers, partitions[phase]);
    }
  }

  StencilOptions options_;
  Storage storage_;
  Cells cells_{storage_};
  std::array<Array<double>, 2> fields_{make_field("stencil even", storage_, options_.components),
                                       make_field("stencil odd", storage_, options_.components)};
  Array<double> expected_;
  std::shared_ptr<void> links_;
};

StencilOptions read_stencil_options(Options& given) {
  StencilOptions options;
  options.ghost_cells = given.choice("halo", {"copy", "direct"}) == "copy";
  options.halo.coupled = given.choice("levels", {"independent", "coupled"}) == "coupled";
  options.halo.radius = given.integer("radius", 1, 1, 4);
  options.components = given.integer("components", 1, 1, 64);
  const int flops = given.integer("flops", 0, 0, 4096);
  if (flops % 2 != 0) given.required("flops").fail("must be even, since they are multiply-adds");
  options.multiply_adds = flops / 2;

  const Setting periodic = given.get("periodic", Node::of(false));
  const std::vector<Setting> axes = periodic.items();
  if (axes.size() > 3) periodic.fail("has more than 3 dimensions");
  for (std::size_t axis = 0; axis < 3; ++axis)
    options.halo.periodic[axis] =
        periodic.is_list() ? axis < axes.size() && axes[axis].flag() : periodic.flag();
  return options;
}

Footprint stencil_footprint(const Layout& layout, const StencilOptions& options) {
  const double cells = sizeof(double) * static_cast<double>(layout.cells());
  const double field = sizeof(double) * Storage::estimate(layout, options.ghost_width());
  // A box has about ten neighbours, each a piece for both parities; a link stands for a ghost cell
  // at most.
  const double links =
      options.ghost_cells
          ? 0
          : (sizeof(double) * Storage::estimate(layout, options.halo.radius) - cells) / 4;
  return {2 * field * options.components, cells * options.components,
          cells * (options.components + 1),
          2500.0 * layout.size() + links + (on_gpu ? field / 64 : 0)};
}

}  // namespace

WorkloadRecipe stencil_recipe(Options& given) {
  const StencilOptions options = read_stencil_options(given);
  return {[options](const Layout& layout) { return stencil_footprint(layout, options); },
          [options](const Layout& layout) { return std::make_unique<Stencil>(layout, options); },
          [options](const Layout& layout) {
            return stencil_outline(layout, checked_plan(layout, options), options);
          },
          true};
}

}  // namespace partita
