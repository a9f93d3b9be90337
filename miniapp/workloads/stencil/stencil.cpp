// The stencil workload: its options, fields and check. The files beside this one hold the kernels.
#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/fields.hpp"
#include "miniapp/fields/halo_options.hpp"
#include "miniapp/fields/views.hpp"
#include "miniapp/program/host_phase.hpp"
#include "miniapp/workloads/recipes.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/reference.hpp"
#include "partita/halo/transfer.hpp"
#include "partitions/stencil_graph.hpp"

namespace partita {
namespace {

// A lone cell loses three quarters of its value in a step, and denormals are slow.
constexpr int most_stencil_steps = 256;

// A host's sweep reads past the ends of a box with no ghost cells, where another's might be
// changing.
int overrun(const StencilOptions& options) {
  return on_gpu || options.ghost_cells ? 0 : options.halo.widest();
}

// The whole layout is checked, so that all ranks refuse it together.
HaloPlan checked_plan(const Layout& own, const StencilOptions& options) {
  const Layout& layout = own.whole();
  for (int p = 0; p < layout.size(); ++p) {
    const Box block = Storage::block_of(layout[p].box, options.ghost_width(), layout.dimensions());
    if (block.volume() / static_cast<double>(block.extent(layout.dimensions() - 1)) >
        most_stencil_stride)
      throw Unsupported(name_box(layout, p) + " has a cross-section of 2^27 cells or more");
  }
  return checked_halo_plan(own, options.halo);
}

Program stencil_outline(TaskGraph graph, const HaloPlan& plan, const StencilOptions& options) {
  return {std::move(graph), neighbour_graph(plan, 8.0 * options.components), {}};
}

class Stencil : public Workload {
 public:
  Stencil(const Layout& layout, const StencilOptions& options, const HaloPlan& plan)
      : options_(options),
        face_copies_(layout, plan, options),
        means_(plan, options, face_copies_.blocks()),
        storage_(layout, options.ghost_width(), means_.blocks(), overrun(options)),
        first_face_copy_(layout.size() + static_cast<int>(plan.mirrors.size())) {
    StencilStep step = stencil_step(layout, plan, options.ghost_cells);
    program_ = stencil_outline(std::move(step.graph), plan, options);
    lambda_obstacle_ =
        options.ghost_cells
            ? obstacle_to_views(layout, options.ghost_width())
            : "halo: direct has only a tuned kernel, since a lambda needs ghost cells";
    add_phases(
        {options_, storage_, plan, face_copies_, means_, {fields_[0].data(), fields_[1].data()}},
        step.phases);

    traits_.checked_steps = checked_stencil_steps;
    traits_.most_steps = traits_.steps_between_reseeding = most_stencil_steps;
    traits_.items = static_cast<double>(layout.cells()) * options.components;
    traits_.bytes = 2 * sizeof(double) * traits_.items;
    traits_.time_each_phase = true;
    traits_.checks = {"every cell after 3 steps against a dense reference on the host"};
    if (options.halo.corners)
      traits_.checks.emplace_back("every ghost cell that the last step filled");
    if (layout.stands_alone())
      traits_.notes.emplace_back(
          "cells that other ranks own are read from a stand-in buffer, and keep their first "
          "values; nothing is packed or sent");
    if (on_gpu && !plan.exchanges.empty()) traits_.notes.push_back(staging_note(options.staged));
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
    if (!expected_) {
      const ReferenceStencil reference = reference_stencil(storage_.layout(), options_);
      expected_ = upload("stencil reference", reference.cells);
      expected_ghosts_ = upload("stencil reference's ghosts", reference.ghosts);
    }
    const std::string ghost_fault = options_.halo.corners ? check_ghosts() : "";
    Check result = cells_.check(
        fields_[1], ExpectedValues{expected_->data(), storage_.layout().cells()}, fields_[0]);
    if (result.fault.empty()) result.fault = ghost_fault;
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
  using Transfers = std::array<std::shared_ptr<Transfer>, 2>;  // by parity

  // No update reads an edge or a corner, so the answer cannot vouch for them.
  std::string check_ghosts() const {
    const Layout& layout = storage_.layout();
    std::vector<Cells::Region> shells;
    for (int p = 0; p < layout.size(); ++p)
      for (const Box& cells :
           ghost_shell(layout[p].box, options_.halo.widest(), layout.dimensions()))
        shells.push_back({p, cells});
    const auto values = static_cast<std::int64_t>(expected_ghosts_.size());
    const Check ghosts =
        Cells(storage_, shells)
            .check(fields_[0],
                   ExpectedValues{expected_ghosts_.data(), values / options_.components},
                   allocate<double>("ghost errors", values));
    return ghosts.fault.empty() ? "" : "among the ghost cells, " + ghosts.fault;
  }

  void add_phases(const StencilBuffers& buffers, const std::vector<StencilStep::Phase>& phases) {
    using Kind = StencilStep::Phase;
    std::vector<std::vector<int>> partitions(phases.size());
    for (const Task& task : program_.graph.tasks) partitions[task.phase].push_back(task.partition);
    std::size_t exchanges_made = 0;
    Transfers transfers;
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
      switch (phases[phase]) {
        case Kind::pack:
          transfers = add_exchange(buffers, exchanges_made++);
          break;
        case Kind::post:
          add_host_call(transfers, [](Transfer& one, const Instance& on) { one.post(on, {}); });
          break;
        case Kind::wait:
          add_host_call(transfers, [](Transfer& one, const Instance& on) { one.wait(on); });
          break;
        case Kind::halo:
          add_halo_copy(program_, buffers, partitions[phase], KernelKind::tuned);
          break;
        case Kind::coarse_halo:
          add_coarse_halo(program_, buffers, partitions[phase]);
          break;
        case Kind::fine_halo:
          add_fine_halo(program_, buffers, partitions[phase]);
          break;
        case Kind::average:
          add_average_down(program_, buffers, partitions[phase]);
          break;
        case Kind::update:
          if (options_.ghost_cells)
            add_ghosted_update(program_, buffers, partitions[phase]);
          else
            links_.push_back(add_direct_update(program_, buffers, partitions[phase]));
      }
    }
    if (!lambda_obstacle_.empty()) return;

    // The lambda takes the place of the update. It writes no face copies for the exchange to read.
    Program& lambda = begin_lambda_program();
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
      if (phases[phase] == Kind::update)
        add_lambda_update(lambda, buffers, partitions[phase]);
      else if (phases[phase] == Kind::halo && first_face_copy_ < storage_.block_count())
        add_halo_copy(lambda, buffers, partitions[phase], KernelKind::lambda);
      else
        lambda.phases.push_back(program_.phases[phase]);
    }
  }

  // Adds the phase that packs. The ghost cells' exchange comes first, and then those of covered
  // cells, finest first.
  Transfers add_exchange(const StencilBuffers& buffers, std::size_t earlier) {
    const bool updated = earlier > 0;
    const std::vector<Exchange>& all = buffers.plan.exchanges;
    const Exchange& exchange = all[updated ? all.size() - earlier : 0];
    const auto transfer = [&](int parity) {
      double* field = buffers.fields[updated ? 1 - parity : parity];
      return std::make_shared<Transfer>(*ranks::communicator(), buffers_of(exchange.sent, field),
                                        buffers_of(exchange.received, field), options_.staged);
    };
    add_pack(program_, buffers, exchange, updated);
    return {transfer(0), transfer(1)};
  }

  void add_host_call(const Transfers& transfers, void (*call)(Transfer&, const Instance&)) {
    program_.phases.push_back(std::make_shared<HostPhase>(
        [=](const Instance& instance, int parity) { call(*transfers[parity], instance); }));
  }

  std::vector<MessageBuffer> buffers_of(const std::vector<Message>& messages, double* field) const {
    std::vector<MessageBuffer> found;
    for (const Message& message : messages) {
      const std::int64_t first = storage_.first_cell(message.first);
      const std::int64_t end =
          storage_.first_cell(message.last - 1) + storage_.box(message.last - 1).cells();
      found.push_back({message.rank, reinterpret_cast<std::byte*>(field + first),
                       (end - first) * sizeof(double), options_.components,
                       storage_.size() * sizeof(double)});
    }
    return found;
  }

  StencilOptions options_;
  FaceCopies face_copies_;
  MeanBlocks means_;
  Storage storage_;
  int first_face_copy_;
  Cells cells_{storage_};
  Cells mirrors_{storage_, storage_.layout().size(), first_face_copy_};
  Cells faces_{storage_, first_face_copy_, storage_.block_count()};
  std::array<Array<double>, 2> fields_{make_field("stencil even", storage_, options_.components),
                                       make_field("stencil odd", storage_, options_.components)};
  std::optional<Array<double>> expected_;
  Array<double> expected_ghosts_;
  std::vector<std::shared_ptr<void>> links_;
};

Footprint stencil_footprint(const Layout& layout, const StencilOptions& options) {
  const double cells = sizeof(double) * static_cast<double>(layout.cells());
  const double shells = sizeof(double) * Storage::estimate(layout, options.halo.widest()) - cells;
  const double mirrors = layout.share() != nullptr ? shells : 0;
  const double field = mirrors + sizeof(double) * (Storage::estimate(layout, options.ghost_width(),
                                                                     overrun(options)) +
                                                   FaceCopies::estimate(layout, options));
  // A box has about ten neighbours, each a piece for both parities; a link stands for a ghost cell
  // at most.
  const double links = options.ghost_cells ? 0 : shells / 4;
  const double checked_ghosts = options.halo.corners ? shells * options.components : 0;
  return {2 * field * options.components, cells * options.components + 2 * checked_ghosts,
          cells * (options.components + 1) + checked_ghosts,
          3000.0 * layout.size() + links + (on_gpu ? field / 32 : 0)};
}

}  // namespace

WorkloadRecipe stencil_recipe(const StencilOptions& options) {
  return {[options](const Layout& layout) { return stencil_footprint(layout, options); },
          [options](const Layout& layout) {
            return std::make_unique<Stencil>(layout, options, checked_plan(layout, options));
          },
          [options](const Layout& layout) {
            const HaloPlan plan = checked_plan(layout, options);
            return stencil_outline(stencil_graph(layout, plan, options.ghost_cells), plan, options);
          },
          true};
}

}  // namespace partita
