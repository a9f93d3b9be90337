#include "miniapp/program/launchers.hpp"

#include <algorithm>

#include "partita/benchmarking.hpp"

namespace partita {
namespace {

void require_a_task_for_each_node(const Program& program) {
  if (program.phases.size() != program.graph.phases.size())
    throw std::logic_error("the workload has " + std::to_string(program.phases.size()) +
                           " phases, but its task graph has " +
                           std::to_string(program.graph.phases.size()));
  std::vector<int> tasks(program.phases.size());
  for (const Task& task : program.graph.tasks)
    tasks[task.phase] = std::max(tasks[task.phase], task.slot + 1);
  for (std::size_t phase = 0; phase < tasks.size(); ++phase)
    program.phases[phase]->require_tasks(tasks[phase]);
}

void require_used(const LaunchShape& wanted, const UsedShape& used) {
  constexpr const char* unused = "it means nothing to this workload";
  for (const ShapeKey& key : shape_keys)
    require_shape(used.*key.member > 0 || key.member == &LaunchShape::instances, key.member, wanted,
                  unused);
  require_tile(used.tile_size() > 0, wanted, unused);
  require_shape(used.cells == wanted.cells, &LaunchShape::cells, wanted,
                "this kernel's threads have registers for cells=" + std::to_string(used.cells));
}

}  // namespace

Launchers::Launchers(const Program& program, const LaunchChoice& choice)
    : program_(program), policy_(choice.policy), table_seconds_(program.phases.size()) {
  require_a_task_for_each_node(program);
  // Beside a lambda, a tuned phase is the same under every policy.
  for (const auto& phase : program.phases)
    phases_.push_back(phase->prepare(phase->kernel() == program.kernel ? choice : LaunchChoice{}));
  if (program.kernel == KernelKind::tuned)
    require_used(choice.shape.under(choice.policy), shape(Tables::all));
}

double Launchers::build_tables(Tables wanted) {
  double seconds = 0;
  for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
    if (wanted != Tables::all && !phases_[phase]->has_task_of_many_pieces()) continue;
    if (!table_seconds_[phase]) {
      const Stopwatch stopwatch;
      phases_[phase]->build_table();
      table_seconds_[phase] = stopwatch.seconds();
    }
    seconds += *table_seconds_[phase];
  }
  return seconds;
}

void Launchers::rebuild_tables(Tables wanted) {
  table_seconds_.assign(phases_.size(), std::nullopt);
  build_tables(wanted);
}

std::vector<PhaseLaunch> Launchers::fuse_in_space() const {
  if (program_.kernel == KernelKind::lambda)
    throw Unsupported("order: space is for tuned kernels; the library takes a lambda box by box");
  std::vector<PhaseLaunch> launches;
  launches.reserve(phases_.size());
  for (const auto& phase : phases_) launches.push_back(phase->fuse_in_space());
  if (std::none_of(launches.begin(), launches.end(),
                   [](const PhaseLaunch& launch) { return launch != nullptr; }))
    throw Unsupported("order: space needs a hand-tuned kernel that works on boxes");
  return launches;
}

// Phases share a shape, except for the cells that a thread takes; the most is reported.
UsedShape Launchers::shape(Tables tables) const {
  UsedShape used;
  for (std::size_t phase = 0; phase < phases_.size(); ++phase)
    if (program_.phases[phase]->kernel() == program_.kernel)
      used.merge(phases_[phase]->shape(tables == Tables::all));
  return used;
}

}  // namespace partita
