#include "miniapp/program/step.hpp"

#include "miniapp/program/emitted_phase.hpp"
#include "partitions/exchange/fill.hpp"

namespace partita {
namespace {

template <class EmitAll>
std::shared_ptr<Phase> emitted_phase(const std::string& label, const EmitAll& emit_all) {
  return std::make_shared<EmittedPhase<EmitAll>>(label, emit_all);
}

}  // namespace

template <class T>
Exchanged exchanged(const std::vector<Field<T>>& by_parity) {
  const auto phases = [by_parity](const ExchangeRound& round) {
    std::vector<detail::HaloFields<detail::HaloField<FieldView<T>>>> checked;
    checked.reserve(by_parity.size());
    for (const Components<FieldView<T>>& field : by_parity)
      checked.push_back(detail::checked_fields(round.halo.check_for_fill(), field));
    return exchange_phases(round, checked, by_parity[0].start);
  };
  return {by_parity[0].number, by_parity[0].count, sizeof(T), phases};
}

template Exchanged exchanged(const std::vector<Field<double>>&);
template Exchanged exchanged(const std::vector<Field<float>>&);

std::vector<Box> Step::ranges(const Over& over) const {
  const Layout& layout = mesh_.layout();
  std::vector<Box> found;
  found.reserve(layout.size());
  const detail::Reach reach = over.reach({true, layout.dimensions() > 1, layout.dimensions() > 2});
  for (int b = 0; b < layout.size(); ++b)
    found.push_back(shifted(detail::extended(layout[b].box, reach), negated(mesh_.frames()[b].lo)));
  return found;
}

void Step::add_kernel(const std::string& name, const std::vector<int>& boxes, const Accesses& uses,
                      const std::function<void(Program&)>& add_phase) {
  graph_.add_kernel_on(name, boxes, uses, fill_.plan);
  if (!mesh_.is_outline()) add_phase(program_);
}

void Step::begin_fill(const Exchanged& field, Ghosts ghosts) {
  const bool corners = ghosts == Ghosts::with_corners;
  exchanged_bytes_ += field.value_bytes * field.components;
  fill_ = {&mesh_.fill_plan(corners), field.number, field.components, {}};
  const detail::ExchangePlan& plan = *fill_.plan;
  const bool is_whole = ghosts != Ghosts::beside_gather;
  graph_.begin_exchange(plan, is_whole ? plan.local : detail::stage_beside_gather(plan),
                        field.number, field.components);
  if (mesh_.is_outline()) return;
  detail::HaloState& halo = *detail::halo_state(mesh_.halo(corners));
  const detail::StageTables& local =
      is_whole ? halo.ghosts().local : halo.gather_tables().rest_tables;
  ExchangePhases phases =
      field.phases({mesh_.layout(), halo, halo.ghosts(), local, detail::halo_fill_label});
  append(phases.begin);
  fill_.left = std::move(phases.end);
}

bool Step::waits_for_message(int box) const { return !fill_.plan->unpack.is_empty(box); }

void Step::end_fill() {
  graph_.end_exchange(*fill_.plan, fill_.field, fill_.components);
  append(fill_.left);
}

void Step::average_down(const Exchanged& field) {
  if (!mesh_.rules().coupled) return;
  const detail::HaloMesh& boxes = mesh_.halo_mesh(mesh_.rules().corners);
  if (mesh_.is_outline()) {
    for (int level = boxes.layout.level_count() - 2; level >= 0; --level)
      graph_.add_average_down(detail::plan_average_down(boxes, level), field.number,
                              field.components);
    return;
  }
  detail::HaloState& halo = *detail::halo_state(mesh_.halo(mesh_.rules().corners));
  for (detail::HaloExchange& exchange : halo.covered()) {
    graph_.add_average_down(exchange.plan, field.number, field.components);
    append(
        field.phases({mesh_.layout(), halo, exchange, exchange.local, detail::halo_average_label}));
  }
}

void Step::add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                      const LevelWeights& weights, const ReducedValue& factor) {
  if (!mesh_.is_conservative()) return;
  graph_.add_fluxes("add fluxes", reading(fluxes).with_value(factor).writing(sums));
  if (const detail::FluxState* state = detail::flux_state(sums.fluxes))
    program_.phases.push_back(
        emitted_phase(detail::add_fluxes_label, state->adding(axis, fluxes.pack, weights)));
}

void Step::reflux(const RegisterField& sums, const Field<double>& field) {
  if (!mesh_.is_conservative()) return;
  const detail::FluxState* state = detail::flux_state(sums.fluxes);
  if (state == nullptr) {
    const detail::HaloMesh& boxes = mesh_.halo_mesh(mesh_.rules().corners);
    return graph_.add_reflux(detail::plan_flux_faces(boxes, boxes.rules.periodic).exchange,
                             sums.number, field.number, field.count);
  }
  detail::HaloExchange& exchange = state->tables().exchange;
  graph_.add_reflux(exchange.plan, sums.number, field.number, field.count);
  append(exchange_phases(
      {mesh_.layout(), state->halo(), exchange, exchange.local, detail::flux_means_label},
      std::vector{state->means_of_sums()}));
  program_.phases.push_back(emitted_phase(detail::reflux_label, state->refluxing(field.pack)));
}

void Step::append(const std::vector<std::shared_ptr<Phase>>& phases) {
  program_.phases.insert(program_.phases.end(), phases.begin(), phases.end());
}

void Step::append(const ExchangePhases& round) {
  append(round.begin);
  append(round.end);
}

void Step::add_join_of_ranks(const ReducedValue& result, ranks::Join join) {
  if (mesh_.layout().share() == nullptr) return;
  auto* const value = reinterpret_cast<std::byte*>(result.value.data());
  program_.phases.push_back(std::make_shared<HostPhase>(
      [value, join = std::move(join), copy = detail::pinned_bytes(sizeof(double))](
          const Instance& instance, int /*parity*/) {
        detail::copy_bytes(instance, copy.get(), value, sizeof(double));
        detail::finish_queued_work(instance);
        ranks::join_all(*reinterpret_cast<double*>(copy.get()), join);
        detail::copy_bytes(instance, value, copy.get(), sizeof(double));
      }));
}

Program Step::finish() && {
  program_.graph = std::move(graph_).build();
  program_.neighbours = neighbour_graph(mesh_.halo_plan(mesh_.rules().corners), exchanged_bytes_);
  return std::move(program_);
}

}  // namespace partita
