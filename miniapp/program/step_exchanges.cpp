// A Step's fills, averaging down and flux correction.
#include "miniapp/program/host_phase.hpp"
#include "miniapp/program/step.hpp"

namespace partita {

template <class T>
Exchanged exchanged(const std::vector<Field<T>>& by_parity) {
  Exchanged all{by_parity[0].number, by_parity[0].count, sizeof(T), by_parity[0].start, {}};
  for (const Components<FieldView<T>>& field : by_parity)
    all.by_parity.push_back(Exchanged::maker(field));
  return all;
}

template Exchanged exchanged(const std::vector<Field<double>>&);
template Exchanged exchanged(const std::vector<Field<float>>&);

void Step::begin_fill(const Exchanged& field, ExchangeKind kind, bool corners) {
  exchanged_bytes_ += field.value_bytes * field.components;
  fill_ = rounds_of(field, kind, corners).front();
  begin_round(fill_);
}

bool Step::waits_for_message(int box) const {
  const std::vector<ExchangeOutline::Task>& late = fill_.outline.unpack;
  const auto task = std::partition_point(late.begin(), late.end(),
                                         [box](const auto& one) { return one.number < box; });
  return task != late.end() && task->number == box;
}

void Step::average_down(const Exchanged& field) {
  if (!mesh_.rules().coupled) return;
  for (const Round& round : rounds_of(field, ExchangeKind::average_down, mesh_.rules().corners)) {
    begin_round(round);
    end_round(round);
  }
}

void Step::add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                      const LevelWeights& weights, const ReducedValue& factor) {
  if (!mesh_.is_conservative()) return;
  std::shared_ptr<Phase> phase;
  if (!mesh_.is_outline())
    phase = single_task_phase(FluxTasks(sums.fluxes).add(axis, fluxes.pack, weights));
  add_common("add fluxes", mesh_.layout().size() + 1,
             reading(fluxes).with_value(factor).writing(sums), phase);
}

void Step::reflux(const RegisterField& sums, const Field<double>& field) {
  if (!mesh_.is_conservative()) return;
  const ExchangeOutline outline = mesh_.halo_outline(mesh_.rules().corners).fluxes();
  Round round{"reflux", Round::Writes::sums, sums.number, field.count, outline, {}};
  std::shared_ptr<Phase> correction;
  if (!mesh_.is_outline()) {
    const FluxTasks tasks(sums.fluxes);
    round.by_parity = {tasks.exchange()};
    correction = single_task_phase(tasks.correct(field.pack));
  }
  begin_round(round);
  end_round(round);
  add_common("reflux", mesh_.layout().size() + 1, Accesses().writing(sums).writing(field),
             correction);
}

std::vector<Step::Round> Step::rounds_of(const Exchanged& field, ExchangeKind kind, bool corners) {
  const HaloOutline& halo = mesh_.halo_outline(corners);
  std::vector<Round> rounds;
  if (kind == ExchangeKind::average_down)
    for (const ExchangeOutline& level : halo.average_down())
      rounds.push_back(
          {"average down", Round::Writes::cells, field.number, field.components, level, {}});
  else
    rounds.push_back({"halo",
                      Round::Writes::ghosts,
                      field.number,
                      field.components,
                      kind == ExchangeKind::fill ? halo.fill() : halo.beside_gather(),
                      {}});
  if (mesh_.is_outline()) return rounds;

  // A share that runs alone keeps the start values of the other ranks' cells in its buffers.
  const bool is_alone = mesh_.layout().stands_alone();
  const HaloTasks tasks(mesh_.halo(corners),
                        is_alone ? ExchangeMemory::own : ExchangeMemory::shared);
  for (const Exchanged::Make& make : field.by_parity) {
    auto round = rounds.begin();
    for (const ExchangeTasks& exchange : make(tasks, kind)) {
      if (is_alone) exchange.set_received(field.start);
      (round++)->by_parity.push_back(exchange);
    }
  }
  return rounds;
}

void Step::begin_round(const Round& round) {
  if (mesh_.layout().share() != nullptr) {
    add_stage(round, round.outline.pack, &ExchangeTasks::pack);
    add_message_call(round, &ExchangeTasks::post);
  }
  add_stage(round, round.outline.local, &ExchangeTasks::local);
}

void Step::end_round(const Round& round) {
  if (mesh_.layout().share() == nullptr) return;
  add_message_call(round, &ExchangeTasks::wait);
  add_stage(round, round.outline.unpack, &ExchangeTasks::unpack);
}

void Step::add_stage(const Round& round, const std::vector<ExchangeOutline::Task>& tasks,
                     Stage stage) {
  std::vector<int> numbers;
  numbers.reserve(tasks.size());
  for (const ExchangeOutline::Task& task : tasks) numbers.push_back(task.number);
  const auto make = [exchanges = round.by_parity, stage](const LaunchChoice& /*choice*/) {
    TasksByParity made;
    for (const ExchangeTasks& exchange : exchanges)
      made.emplace_back((exchange.*stage)(made.empty() ? nullptr : made[0].get()));
    return made;
  };
  const bool packs = stage == &ExchangeTasks::pack;
  const bool of_fluxes = round.writes == Round::Writes::sums;
  TaskGraphBuilder& graph = begin_phase(
      packs ? "pack" : round.name, std::make_shared<TasksPhase>(KernelKind::tuned, numbers, make));
  for (const ExchangeOutline::Task& task : tasks) {
    std::vector<Datum> reads, writes;
    for (const int source : task.sources) reads.push_back(cells_of(round.field, source));
    if (task.reads_messages) reads.push_back(value_of(buffer_.number));
    if (!packs || of_fluxes) writes = written_by(round, task.number);
    if (packs) writes.push_back(value_of(buffer_.number));
    graph.add_task(packs || of_fluxes ? no_partition : task.number,
                   task.cells * round.components * cost_of_ghost_value_, std::move(reads),
                   std::move(writes));
  }
}

std::vector<Datum> Step::written_by(const Round& round, int task) {
  if (round.writes == Round::Writes::sums)
    return data_of({round.field}, all_boxes(mesh_.layout().size()));
  if (round.writes == Round::Writes::cells) return {cells_of(round.field, task)};
  if (mesh_.rules().prolongation == Prolongation::constant) return {ghosts_of(round.field, task)};
  return {ghosts_of(round.field, task), cells_of(buffer_.number, task)};
}

void Step::add_message_call(const Round& round, MessageCall call) {
  // Waiting for the kernels that pack is no part of the time in messages.
  const bool follows_packing = call == &ExchangeTasks::post && !round.outline.pack.empty();
  const auto on_host = [=, exchanges = round.by_parity](const Instance& instance, int parity) {
    if (follows_packing) finish_queued_work(instance);
    const auto make_call = [&] { (exchanges[parity % exchanges.size()].*call)(instance); };
    ranks::count_as_message(std::cref(make_call));
  };
  begin_phase("messages", std::make_shared<HostPhase>(on_host))
      .add_host_task({}, {value_of(buffer_.number), value_of(wire_.number)});
}

}  // namespace partita
