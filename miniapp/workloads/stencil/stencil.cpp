// The stencil workload: its options, fields and check. The files beside this one hold the kernels.
#include "miniapp/backend/courier.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/launch/host_phase.hpp"
#include "miniapp/workloads/fields.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/reference.hpp"
#include "miniapp/workloads/workload.hpp"
#include "partitions/stencil_graph.hpp"

namespace partita {
namespace {

// A lone cell loses three quarters of its value in a step, and denormals are slow.
constexpr int most_stencil_steps = 256;

// A host's sweep reads past the ends of a box with no ghost cells, where another's might be
// changing.
int overrun(const StencilOptions& options) {
  return on_gpu || options.ghost_cells ? 0 : options.halo.radius;
}

// The whole layout is checked, so that all ranks refuse it together.
HaloPlan checked_plan(const Layout& own, const StencilOptions& options) {
  const Layout& layout = own.whole();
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
  return plan_halos(own, options.halo);
}

Program stencil_outline(const Layout& layout, const HaloPlan& plan, const StencilOptions& options) {
  return {stencil_graph(layout, plan, options.ghost_cells),
          neighbour_graph(plan, 8.0 * options.components),
          {}};
}

class Stencil : public Workload {
 public:
  Stencil(const Layout& layout, const StencilOptions& options, const HaloPlan& plan)
      : options_(options),
        face_copies_(layout, plan, options),
        storage_(layout, options.ghost_width(), face_copies_.blocks(), overrun(options)),
        first_face_copy_(layout.size() + static_cast<int>(plan.mirrors.size())) {
    program_ = stencil_outline(layout, plan, options);
    add_phases({options_, storage_, plan, face_copies_, {fields_[0].data(), fields_[1].data()}});

    traits_.checked_steps = checked_stencil_steps;
    traits_.most_steps = most_stencil_steps;
    traits_.items = static_cast<double>(layout.cells()) * options.components;
    traits_.bytes = 2 * sizeof(double) * traits_.items;
    traits_.time_each_phase = true;
    traits_.checks = {"every cell after 3 steps against a dense reference on the host"};
    if (layout.stands_alone())
      traits_.notes.emplace_back(
          "cells that other ranks own are read from a stand-in buffer, and keep their first "
          "values; nothing is packed or sent");
    if (on_gpu && !plan.exchanges.empty())
      traits_.notes.emplace_back(options.staged ? "messages are staged through the host"
                                                : "MPI is given the GPU's own buffers");
  }

  // Ghost cells that no box fills are the boundary condition, 0.
  void poison() override {
    for (const Array<double>& field : fields_) Kokkos::deep_copy(field, 0.0);
    cells_.poison(fields_[1]);
    faces_.poison(fields_[1]);
    for (const Array<double>& field : fields_) mirrors_.poison(field);
    reseed();
  }

  void reseed() override {
    cells_.seed_field(fields_[0], 0);
    faces_.seed_field(fields_[0], 0);
    if (storage_.layout().stands_alone())
      for (const Array<double>& field : fields_) mirrors_.seed_field(field, 0);
  }

  Check check() override {
    if (!expected_)
      expected_ = upload("stencil reference", reference_stencil(storage_.layout(), options_));
    Check result = cells_.check(
        fields_[1], ExpectedValues{expected_->data(), storage_.layout().cells()}, fields_[0]);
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
    std::size_t exchanges_made = 0;
    HostPhase::Call wait;
    for (std::size_t phase = 0; phase < partitions.size(); ++phase) {
      const std::string& name = graph.phases[phase];
      if (name == stencil_phase::pack) {
        // The ghost cells' exchange comes first, and then those of covered cells, finest first.
        const std::size_t exchange =
            exchanges_made == 0 ? 0 : buffers.plan.exchanges.size() - exchanges_made;
        wait = add_pack_and_post(buffers, buffers.plan.exchanges[exchange], exchanges_made++ > 0);
        ++phase;
      } else if (name == stencil_phase::messages)
        program_.phases.push_back(std::make_unique<HostPhase>(wait));
      else if (name == stencil_phase::halo)
        add_halo_copy(program_, buffers, partitions[phase]);
      else if (name == stencil_phase::coarse_halo)
        add_coarse_halo(program_, buffers, partitions[phase]);
      else if (name == stencil_phase::average)
        add_average_down(program_, buffers, partitions[phase]);
      else if (options_.ghost_cells)
        add_ghosted_update(program_, buffers, partitions[phase]);
      else
        links_.push_back(add_direct_update(program_, buffers, partitions[phase]));
    }
  }

  // Returns the call that waits for the messages.
  HostPhase::Call add_pack_and_post(const StencilBuffers& buffers, const Exchange& exchange,
                                    bool updated) {
    const auto courier = [&](int parity) {
      double* field = buffers.fields[updated ? 1 - parity : parity];
      return std::make_shared<Courier>(parcels(exchange.sent, field),
                                       parcels(exchange.received, field), options_.staged);
    };
    const std::array couriers{courier(0), courier(1)};
    add_pack(program_, buffers, exchange, updated);
    program_.phases.push_back(std::make_unique<HostPhase>(
        [couriers](const Instance& instance, int parity) { couriers[parity]->post(instance); }));
    return [couriers](const Instance& instance, int parity) { couriers[parity]->wait(instance); };
  }

  std::vector<ranks::Parcel> parcels(const std::vector<Message>& messages, double* field) const {
    std::vector<ranks::Parcel> found;
    for (const Message& message : messages) {
      const std::int64_t first = storage_.first_cell(message.first);
      const std::int64_t end =
          storage_.first_cell(message.last - 1) + storage_.box(message.last - 1).cells();
      found.push_back(
          {message.rank, field + first, end - first, options_.components, storage_.size()});
    }
    return found;
  }

  StencilOptions options_;
  FaceCopies face_copies_;
  Storage storage_;
  int first_face_copy_;
  Cells cells_{storage_};
  Cells mirrors_{storage_, storage_.layout().size(), first_face_copy_};
  Cells faces_{storage_, first_face_copy_, storage_.block_count()};
  std::array<Array<double>, 2> fields_{make_field("stencil even", storage_, options_.components),
                                       make_field("stencil odd", storage_, options_.components)};
  std::optional<Array<double>> expected_;
  std::vector<std::shared_ptr<void>> links_;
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

  const std::string buffers = given.choice("buffers", {"auto", "device", "staged"});
  options.staged = buffers == "auto" ? on_gpu && !ranks::takes_gpu_memory() : buffers == "staged";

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
  const double shells = sizeof(double) * Storage::estimate(layout, options.halo.radius) - cells;
  const double mirrors = layout.share() != nullptr ? shells : 0;
  const double field = mirrors + sizeof(double) * (Storage::estimate(layout, options.ghost_width(),
                                                                     overrun(options)) +
                                                   FaceCopies::estimate(layout, options));
  // A box has about ten neighbours, each a piece for both parities; a link stands for a ghost cell
  // at most.
  const double links = options.ghost_cells ? 0 : shells / 4;
  return {2 * field * options.components, cells * options.components,
          cells * (options.components + 1),
          3000.0 * layout.size() + links + (on_gpu ? field / 32 : 0)};
}

}  // namespace

WorkloadRecipe stencil_recipe(Options& given) {
  const StencilOptions options = read_stencil_options(given);
  return {[options](const Layout& layout) { return stencil_footprint(layout, options); },
          [options](const Layout& layout) {
            return std::make_unique<Stencil>(layout, options, checked_plan(layout, options));
          },
          [options](const Layout& layout) {
            return stencil_outline(layout, checked_plan(layout, options), options);
          },
          true};
}

}  // namespace partita
