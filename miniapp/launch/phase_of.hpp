// Turns a body into a phase that every strategy can launch under every policy.
//
// A body is small and trivially copyable. It names a cut (see cuts.hpp) and has a const operator()
// that takes the cut's cells. A task is one or more pieces, each a body and the extents it covers.
#pragma once

#include "miniapp/launch/launcher_of.hpp"

namespace partita {

template <class Body, Role role = Role::compared>
class PhaseOf : public Phase {
  static_assert(std::is_trivially_copyable_v<Body>);

 public:
  explicit PhaseOf(const std::string& name) { work_.label = "partita::" + name; }

  void add_piece(const Extents& extents, const Body& body) {
    work_.extents.push_back(extents);
    work_.bodies[0].push_back(body);
  }

  // For double buffering: one body for even steps, and one for odd ones.
  void add_piece(const Extents& extents, const Body& even, const Body& odd) {
    add_piece(extents, even);
    work_.bodies[1].push_back(odd);
  }

  // Makes a task of the pieces added since the last one.
  void end_task() { work_.first_piece.push_back(static_cast<std::int64_t>(work_.extents.size())); }

  std::unique_ptr<Launcher> prepare(Policy policy, const LaunchShape& shape) const override {
    if (role == Role::common)
      return std::make_unique<LauncherOf<Body, role>>(work_, Policy::team, LaunchShape{});
    return std::make_unique<LauncherOf<Body, role>>(work_, policy, shape);
  }

 private:
  PhaseWork<Body> work_;
};

// Appends an empty phase to the program and returns it.
template <class Body, Role role = Role::compared>
PhaseOf<Body, role>& add_phase(Program& program, const std::string& name) {
  program.phases.push_back(std::make_unique<PhaseOf<Body, role>>(name));
  return static_cast<PhaseOf<Body, role>&>(*program.phases.back());
}

}  // namespace partita
