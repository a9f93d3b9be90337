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
  explicit TunedPhase(const std::string& name) : work_{"partita::" + name} {}

  void add_piece(const Extents& extents, const Body& body) {
    work_.extents.push_back(extents);
    bodies_[0].push_back(body);
  }

  // For double buffering: one body for even steps, and one for odd ones.
  void add_piece(const Extents& extents, const Body& even, const Body& odd) {
    add_piece(extents, even);
    bodies_[1].push_back(odd);
  }

  // Makes a task of the pieces added since the last one.
  void end_task() { work_.first_piece.push_back(static_cast<std::int64_t>(work_.extents.size())); }

  void add_task(const Extents& extents, const Body& body) {
    add_piece(extents, body);
    end_task();
  }

  void require_tasks(int count) const override { work_.require_tasks(count); }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override {
    return std::make_unique<TunedLauncher<Body, role>>(work_, bodies_, choice);
  }

 private:
  PhasePieces work_;
  BodiesByParity<Body> bodies_;
};

// One launch over a flat range, which is the same under every strategy.
template <class Body>
std::shared_ptr<Phase> common_phase(const std::string& name, std::int64_t extent,
                                    const Body& body) {
  const auto phase = std::make_shared<TunedPhase<Body, Role::common>>(name);
  phase->add_task({extent}, body);
  return phase;
}

}  // namespace partita
