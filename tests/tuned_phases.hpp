#pragma once

#include "miniapp/program/builder.hpp"
#include "miniapp/tuned/phase.hpp"

namespace partita::test {

// For a program whose graph a test makes itself.
template <class Body>
TunedPhase<Body>& add_tuned_phase(Program& program, const std::string& name) {
  const auto phase = std::make_shared<TunedPhase<Body>>(name);
  program.phases.push_back(phase);
  return *phase;
}

}  // namespace partita::test
