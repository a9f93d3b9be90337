#include "partita/halo.hpp"

namespace partita {
namespace {

// Makes a plan of cells() on the first call.
template <class Cells>
Plan kept_plan(detail::HaloState& halo, std::optional<Plan>& kept, const Cells& cells) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): once() fills it
  return *halo.once(kept, [&] { return plan_on_mesh(halo.space, halo.mesh_of_plans, cells()); });
}

BoxPlaces places_of(const detail::Space& space, const detail::HaloMesh& mesh) {
  std::vector<BoxPlace> places(mesh.views);
  for (int p = 0; p < mesh.layout.size(); ++p) {
    if (!mesh.owns(p)) continue;
    BoxPlace& place = places[mesh.holders[p].block];
    place.level = mesh.layout[p].level;
    std::copy_n(mesh.order.of(mesh.layout[p].box.lo).begin(), 3, place.lo);
    std::copy_n(mesh.order.of(mesh.holders[p].corner).begin(), 3, place.corner);
  }
  return BoxPlaces(detail::copy_to(space, "places of boxes", places));
}

}  // namespace

Halo::Halo(const execution_space& exec, const std::vector<Box>& boxes, const HaloSpec& spec,
           const Distribution& distribution, detail::LoopOrder order)
    : state_(detail::HaloState::registered(
          std::make_shared<detail::HaloState>(exec, boxes, spec, distribution, order))) {}

Halo::Halo(const execution_space& exec, const Layout& layout, const HaloSpec& spec,
           const Distribution& distribution, detail::LoopOrder order)
    : state_(detail::HaloState::registered(
          std::make_shared<detail::HaloState>(exec, layout, spec, distribution, order))) {}

void Halo::end() const {
  state_->in_turn([&] { state_->end(); });
}

const std::vector<int>& Halo::own_boxes() const { return state_->mesh().own_boxes; }

BoxPlaces Halo::places() const {
  return state_->once(state_->places, [&] { return places_of(state_->space, state_->mesh()); })
      .value_or(BoxPlaces());
}

std::vector<double> Halo::allgather_doubles(const std::vector<double>& own) const {
  std::vector<double> all(state_->mesh().box_count, -std::numeric_limits<double>::infinity());
  const auto place_own = [&] {
    if (own.size() != own_boxes().size())
      throw std::invalid_argument("partita::Halo::allgather: this rank has " +
                                  std::to_string(own_boxes().size()) + " boxes, but " +
                                  std::to_string(own.size()) + " values");
    for (std::size_t b = 0; b < own.size(); ++b) {
      if (std::isnan(own[b]))
        throw std::invalid_argument("partita::Halo::allgather: the value of box " +
                                    std::to_string(own_boxes()[b]) + " is not a number");
      all[own_boxes()[b]] = own[b];
    }
  };
  state_->in_turn([&] {
    place_own();
    if (!state_->has_other_ranks()) return;
    state_->ranks.communicator->await_all();
    state_->ranks.communicator->keep_largest(all);
  });
  return all;
}

Plan Halo::cells() const {
  return kept_plan(*state_, state_->cells, [&] { return state_->views().cells(); });
}

Plan Halo::interior() const {
  return kept_plan(*state_, state_->interior,
                   [&] { return state_->views().interior(state_->ghosts().plan); });
}

Plan Halo::rim() const {
  return kept_plan(*state_, state_->rim,
                   [&] { return state_->views().rim(state_->ghosts().plan); });
}

Plan Halo::outside() const {
  return kept_plan(*state_, state_->outside, [&] { return state_->views().outside(); });
}

Plan Halo::outside(int axis, int side) const {
  if (axis < 0 || axis > 2 || (side != -1 && side != +1))
    throw std::invalid_argument(
        "partita::Halo::outside: the axis must be 0, 1 or 2, and the side -1 or +1");
  return kept_plan(*state_, state_->walls[axis][side > 0 ? 1 : 0],
                   [&] { return state_->views().outside(state_->mesh().order.axis(axis), side); });
}

}  // namespace partita
