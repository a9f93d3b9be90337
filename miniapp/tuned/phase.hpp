// Turns a hand-tuned body into a phase that every strategy can launch under every policy.
//
// A body is small and trivially copyable. It names a tiling (see tilings.hpp) and
// has a const operator() that takes the tiling's cells. A task is one or more pieces, each a body
// and the extents it covers.
#pragma once

#include "miniapp/tuned/launcher.hpp"

namespace partita {

template <class Body, Role role = Role::compared>
class TunedPhase : public Phase {
  static_assert(std::is_trivially_copyable_v<Body>);

 public:
  explicit TunedPhase(const std::string& name) { work_.label = "partita::" + name; }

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

  void require_tasks(int count) const override {
    const auto pieces = static_cast<std::int64_t>(work_.extents.size());
    if (work_.tasks() != count || work_.first_piece.back() != pieces)
      throw std::logic_error(work_.label + " has " + std::to_string(pieces) + " pieces in " +
                             std::to_string(work_.tasks()) + " ended tasks, but the graph has " +
                             std::to_string(count) +
                             " tasks; call end_task() after each task's pieces");
    if (std::adjacent_find(work_.first_piece.begin(), work_.first_piece.end()) !=
        work_.first_piece.end())
      throw std::logic_error(work_.label + " has a task with no piece");
  }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override {
    if (role == Role::common)
      return std::make_unique<TunedLauncher<Body, role>>(work_, Policy::team, LaunchShape{});
    return std::make_unique<TunedLauncher<Body, role>>(work_, choice.policy, choice.shape);
  }

 private:
  PhaseWork<Body> work_;
};

}  // namespace partita
