#include "miniapp/program/step.hpp"

#include "miniapp/program/halo_phase.hpp"
#include "miniapp/program/host_phase.hpp"
#include "partitions/exchange/fill.hpp"

namespace partita {
namespace {

// Gives a buffer what its messages would hold if no cell of another rank ever changed.
template <class T>
void set_to_start_values(const ExchangeBuffer& buffer, const ExchangePlan& plan,
                         const Field<T>& field) {
  std::vector<T> values(plan.buffer_cells * field.count);
  for (std::size_t n = 0; n < plan.buffer_blocks.size(); ++n) {
    const BufferBlock& block = plan.buffer_blocks[n];
    for (int c = 0; c < field.count; ++c) {
      T* next = &values[block.cells_before_stretch * field.count + block.cells_of_stretch * c +
                        block.first];
      for_each_point(plan.buffer_block_cells[n], [&](const Point& cell) {
        *next++ = static_cast<T>(field.start(cell, field.first + c));
      });
    }
  }
  copy_bytes(main_instance(), buffer.bytes().bytes, reinterpret_cast<std::byte*>(values.data()),
             values.size() * sizeof(T));
  fence(main_instance());
}

template <class EmitAll>
std::shared_ptr<Phase> emitted_phase(const std::string& label, const EmitAll& emit_all) {
  return std::make_shared<EmittedPhase<EmitAll>>(label, emit_all);
}

}  // namespace

std::vector<Box> Step::ranges(const Over& over) const {
  const Layout& layout = mesh_.layout();
  std::vector<Box> found;
  found.reserve(layout.size());
  const Reach reach = over.reach({true, layout.dimensions() > 1, layout.dimensions() > 2});
  for (int b = 0; b < layout.size(); ++b)
    found.push_back(shifted(extended(layout[b].box, reach), negated(mesh_.frames()[b].lo)));
  return found;
}

template <class T>
void Step::fill(const Field<T>& field, bool corners) {
  exchanged_bytes_ += sizeof(T) * field.count;
  const HaloMesh& boxes = mesh_.halo_mesh(corners);
  if (mesh_.is_outline()) {
    const ExchangePlan plan = plan_fill(boxes, boxes.rules);
    return graph_.add_exchange(plan, plan.local, field.number, field.count);
  }
  const HaloState& halo = *halo_state(mesh_.halo(corners));
  graph_.add_exchange(halo.ghosts().plan, halo.ghosts().plan.local, field.number, field.count);
  add_round(halo, halo.ghosts(), halo.ghosts().local, halo_fill_label, field);
}

// Adds the chain's tasks to the graph too.
void Step::exchange_beside_gather(const std::string& name, const Field<double>& gathered,
                                  const Accesses& uses) {
  exchanged_bytes_ += sizeof(double) * gathered.count;
  const auto add_tasks = [&](const ExchangePlan& plan) {
    graph_.add_exchange(plan, stage_beside_gather(plan), gathered.number, gathered.count);
    graph_.add_gathering_kernel(name, ranges(Over::cells()), uses, plan, gathered.number);
  };
  const HaloMesh& boxes = mesh_.halo_mesh(/*corners=*/false);
  if (mesh_.is_outline()) return add_tasks(plan_fill(boxes, boxes.rules));
  HaloState& halo = *halo_state(mesh_.halo(/*corners=*/false));
  add_tasks(halo.ghosts().plan);
  add_round(halo, halo.ghosts(), halo.gather_tables().rest_tables, halo_fill_label, gathered);
}

template <class T>
void Step::average_down(const Field<T>& field) {
  if (!mesh_.rules().coupled) return;
  const HaloMesh& boxes = mesh_.halo_mesh(mesh_.rules().corners);
  if (mesh_.is_outline()) {
    for (int level = boxes.layout.level_count() - 2; level >= 0; --level)
      graph_.add_average_down(plan_average_down(boxes, level), field.number, field.count);
    return;
  }
  HaloState& halo = *halo_state(mesh_.halo(mesh_.rules().corners));
  for (HaloExchange& exchange : halo.covered()) {
    graph_.add_average_down(exchange.plan, field.number, field.count);
    add_round(halo, exchange, exchange.local, halo_average_label, field);
  }
}

void Step::add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                      const LevelWeights& weights, const ReducedValue& factor) {
  if (!mesh_.is_conservative()) return;
  graph_.add_fluxes("add fluxes", reading(fluxes).with_value(factor).writing(sums));
  if (const FluxState* state = flux_state(sums.fluxes))
    program_.phases.push_back(
        emitted_phase(add_fluxes_label, state->adding(axis, fluxes.pack, weights)));
}

void Step::reflux(const RegisterField& sums, const Field<double>& field) {
  if (!mesh_.is_conservative()) return;
  const FluxState* state = flux_state(sums.fluxes);
  if (state == nullptr) {
    const HaloMesh& boxes = mesh_.halo_mesh(mesh_.rules().corners);
    return graph_.add_reflux(plan_flux_faces(boxes, boxes.rules.periodic).exchange, sums.number,
                             field.number, field.count);
  }
  HaloExchange& exchange = state->tables().exchange;
  graph_.add_reflux(exchange.plan, sums.number, field.number, field.count);
  const auto fields = state->means_of_sums();
  const ExchangeLaunch launch{
      exchange, fields,
      exchange.buffer_for(state->halo().space, fields.contents, state->halo().ranks)};
  add_stages(flux_means_label, exchange.local, launch, launch);
  program_.phases.push_back(emitted_phase(reflux_label, state->refluxing(field.pack)));
}

template <class T>
void Step::add_round(const HaloState& halo, HaloExchange& exchange, const StageTables& local,
                     const std::string& label, const Field<T>& field) {
  const auto fields =
      checked_fields(halo.check_for_fill(), static_cast<const Components<FieldView<T>>&>(field));
  const ExchangeLaunch launch{exchange, fields,
                              exchange.buffer_for(halo.space, fields.contents, halo.ranks)};
  if (!mesh_.layout().stands_alone()) return add_stages(label, local, launch, launch);
  const auto stand_in = std::make_shared<ExchangeBuffer>(
      halo.space, exchange, fields.contents.bytes_per_cell, halo.ranks);
  set_to_start_values(*stand_in, exchange.plan, field);
  add_stages(label, local, launch, ExchangeLaunch{exchange, fields, *stand_in}, stand_in);
}

// The launches and messages of Halo::begin and Halo::end, in their order.
template <class Fields>
void Step::add_stages(const std::string& label, const StageTables& own,
                      const ExchangeLaunch<Fields>& launch, const ExchangeLaunch<Fields>& unpacking,
                      std::shared_ptr<void> kept) {
  using Stage = HaloPhase<Fields>;
  const HaloExchange& exchange = launch.exchange;
  const auto local = std::make_shared<Stage>(label, launch, own);
  if (mesh_.layout().share() == nullptr) return program_.phases.push_back(local);
  const auto post = [launch](const Instance& on, int /*parity*/) {
    launch.buffer.post(on, launch.fields.contents);
  };
  const auto wait = [&buffer = launch.buffer, kept = std::move(kept)](
                        const Instance& on, int /*parity*/) { buffer.wait(on); };
  program_.phases.insert(
      program_.phases.end(),
      {std::make_shared<Stage>(halo_pack_label, launch, exchange.pack),
       std::make_shared<HostPhase>(post), local, std::make_shared<HostPhase>(wait),
       std::make_shared<Stage>(halo_unpack_label, unpacking, exchange.unpack)});
}

void Step::add_join_of_ranks(const ReducedValue& result, ranks::Join join) {
  if (mesh_.layout().share() == nullptr) return;
  auto* const value = reinterpret_cast<std::byte*>(result.value.data());
  program_.phases.push_back(std::make_shared<HostPhase>(
      [value, join = std::move(join), copy = pinned_bytes(sizeof(double))](const Instance& instance,
                                                                           int /*parity*/) {
        copy_bytes(instance, copy.get(), value, sizeof(double));
        finish_queued_work(instance);
        ranks::join_all(*reinterpret_cast<double*>(copy.get()), join);
        copy_bytes(instance, value, copy.get(), sizeof(double));
      }));
}

Program Step::finish() && {
  program_.graph = std::move(graph_).build();
  program_.neighbours = neighbour_graph(mesh_.halo_plan(mesh_.rules().corners), exchanged_bytes_);
  return std::move(program_);
}

template void Step::fill(const Field<double>&, bool);
template void Step::fill(const Field<float>&, bool);
template void Step::average_down(const Field<double>&);

}  // namespace partita
