// Flux correction. See docs/levels.md.
#pragma once

#include "partita/amr/flux_state.hpp"
#include "partita/amr/record.hpp"
#include "partita/halo.hpp"

namespace partita {

class FluxRegister;

namespace detail {
const FluxState* flux_state(const FluxRegister& fluxes);
}

// Sums up what passes through the faces between a halo's levels, on both their sides, and then
// corrects the coarse cells. Copies share their sums. With several ranks, all build it and call
// reflux() in the same order as the halo's own calls.
//
// Each call throws std::invalid_argument, before it writes anything, if a field does not fit.
class FluxRegister {
 public:
  // For a step that does not always correct its fluxes. Its calls do nothing.
  FluxRegister() = default;

  // Throws std::invalid_argument if a box does not cover whole cells of the level before its own.
  FluxRegister(const Halo& halo, int components)
      : state_(detail::FluxState::make(detail::halo_state(halo), components)) {}

  // `fluxes` is a pack indexed like the halo's fields, or components() of one, in which face i is
  // the low face of cell i. A level's weight is the w in its u += w (f(i) - f(i + 1)).
  template <class Field>
  void add(int axis, const Field& fluxes, const LevelWeights& weights) const {
    if (!state_) return;
    state_->halo().in_turn([&] {
      state_->adding(axis, fluxes, weights)(state_->halo().space,
                                            detail::LaunchFor{detail::add_fluxes_label});
    });
  }

  // add() as a link of a chain, anywhere between the temporary's compute and the last kernel. It
  // records the faces of those cells that the launch visits.
  template <class T>
  detail::Record<T> record(int axis, const Temporary<T>& fluxes,
                           const LevelWeights& weights) const {
    static_assert(std::is_arithmetic_v<T>, "partita::FluxRegister needs fluxes that are numbers");
    if (!state_) return {fluxes, {}, weights, axis, nullptr};
    state_->require_fluxes("partita::FluxRegister::record", axis, fluxes.components(), weights);
    return {fluxes, state_->sums(), weights, detail::loop_order.axis(axis),
            &state_->tables().by_view};
  }

  // Corrects the uncovered coarse cells beside finer ones, and clears the sums. On one rank it does
  // not wait.
  template <class Field>
  void reflux(const Field& u) const {
    if (!state_) return;
    detail::HaloState& halo = state_->halo();
    halo.in_turn([&] {
      const auto correct = state_->refluxing(u);
      halo.require_ended();
      state_->find_means();
      correct(halo.space, detail::LaunchFor{detail::reflux_label});
    });
  }

  // Forgets what has been added, as after a step that is rejected.
  void clear() const {
    if (state_) state_->clear();
  }

 private:
  friend const detail::FluxState* detail::flux_state(const FluxRegister& fluxes);

  std::shared_ptr<const detail::FluxState> state_;
};

inline const detail::FluxState* detail::flux_state(const FluxRegister& fluxes) {
  return fluxes.state_.get();
}

}  // namespace partita
