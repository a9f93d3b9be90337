#include "miniapp/launch/launchers.hpp"

#include "miniapp/stopwatch.hpp"

namespace partita {

Launchers::Launchers(const Program& program, Policy policy, const LaunchShape& shape)
    : policy_(policy), table_seconds_(program.phases.size()) {
  for (const auto& phase : program.phases) phases_.push_back(phase->prepare(policy, shape));
  const Facts used = this->shape(Tables::all);
  for (const auto& [key, wanted] : shape.under(policy).given()) {
    const Scalar* value = find_fact(used, key);
    const std::string refusal = "shape." + to_string({{key, wanted}}) + " cannot run: ";
    if (value == nullptr && key != "instances")
      throw Unsupported(refusal + "it means nothing to this workload");
    if (key == "cells" && *value != wanted)
      throw Unsupported(refusal + "this kernel's threads have registers for " +
                        to_string({{key, *value}}));
  }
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
  std::vector<PhaseLaunch> launches;
  launches.reserve(phases_.size());
  for (const auto& phase : phases_) launches.push_back(phase->fuse_in_space());
  if (std::none_of(launches.begin(), launches.end(),
                   [](const PhaseLaunch& launch) { return launch != nullptr; }))
    throw Unsupported("order: space needs a kernel that works on boxes");
  return launches;
}

// Phases share a shape, except for the cells that a thread takes; the most is reported.
Facts Launchers::shape(Tables tables) const {
  Facts largest;
  for (const auto& phase : phases_)
    largest = std::max(largest, phase->shape(tables == Tables::all));
  return largest;
}

}  // namespace partita
