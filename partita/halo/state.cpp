#include "partita/halo/state.hpp"

#include "partita/chain/tables.hpp"
#include "partita/halo/gather_tables.hpp"
#include "partitions/exchange/fill.hpp"

namespace partita::detail {
namespace {

std::mutex registering;
std::map<std::uint64_t, std::weak_ptr<HaloState>> halos_by_number;

}  // namespace

template <class Boxes>
HaloState::HaloState(const Space& exec, const Boxes& boxes, const HaloSpec& spec,
                     const Distribution& distribution, LoopOrder order)
    : space(exec) {
  const auto build_on = [&](const std::optional<HaloMesh::Owners>& owners) {
    mesh_.emplace(boxes, spec, owners).put_in_order(order);
    ranks.staged = distribution.buffers_ == Buffers::automatic
                       ? on_gpu && ranks.communicator && !ranks.communicator->takes_gpu_memory()
                       : distribution.buffers_ == Buffers::staged;
    build();
  };
  if (!distribution.communicator_) {
    build_on(std::nullopt);
    return;
  }
  ranks.communicator = distribution.communicator_->duplicate();
  Communicator& all = *ranks.communicator;
  const std::string differs = disagreement(all, shared_inputs(boxes, spec, distribution.ranks_));
  if (!differs.empty())
    throw std::invalid_argument(
        "partita::Halo: the ranks disagree: " + differs +
        "; every rank must give all the boxes, and the same owners and spec");
  fail_together(all, [&] {
    build_on(HaloMesh::Owners{distribution.ranks_, all.rank(), all.size()});
  });
}

template HaloState::HaloState(const Space&, const std::vector<Box>&, const HaloSpec&,
                              const Distribution&, LoopOrder);
template HaloState::HaloState(const Space&, const Layout&, const HaloSpec&, const Distribution&,
                              LoopOrder);

HaloState::HaloState(HaloState& whole, HaloMesh faces)
    : space(whole.space), mesh_(std::move(faces)) {
  ranks.staged = whole.ranks.staged;
  if (!whole.ranks.communicator) {
    build();
    return;
  }
  whole.in_turn([&] {
    whole.ranks.communicator->await_all();
    ranks.communicator = whole.ranks.communicator->duplicate();
  });
  fail_together(*ranks.communicator, [&] { build(); });
}

HaloState::~HaloState() {
  if (has_other_ranks() && std::uncaught_exceptions() > exceptions_at_first_)
    ranks.communicator->give_up("an exception on rank " +
                                std::to_string(ranks.communicator->rank()) +
                                " destroyed this halo");
}

void HaloState::build() {
  const HaloMesh& mesh = *mesh_;
  mesh.require_int_cells();
  mesh_of_plans = {mesh.order, mesh.order.of(mesh.has_axis), ranks.communicator,
                   std::make_shared<ChainMemory>()};
  views_.emplace(mesh);
  const auto plan = mesh.rules.is_staggered() ? plan_staggered_fill : plan_fill;
  ghosts_ = std::make_unique<HaloExchange>(space, plan(mesh, mesh.rules), &mesh);
  ranks.add_neighbours(ghosts_->plan);

  const int levels = mesh.layout.level_count();
  if (levels > 1)
    obstacle_to_averaging_ = mesh.rules.coupled
                                 ? mesh.obstacle_to_coupling()
                                 : "this halo was built with spec.between_levels = false";
  for (int level = levels - 2; level >= 0 && !obstacle_to_averaging_; --level)
    ranks.add_neighbours(covered_.emplace_back(space, plan_average_down(mesh, level), &mesh).plan);
}

std::shared_ptr<HaloState> HaloState::with_number(std::uint64_t number) {
  const std::lock_guard one_thread(registering);
  const auto found = halos_by_number.find(number);
  return found != halos_by_number.end() ? found->second.lock() : nullptr;
}

std::shared_ptr<HaloState> HaloState::registered(std::shared_ptr<HaloState> state) {
  const std::lock_guard one_thread(registering);
  for (auto one = halos_by_number.begin(); one != halos_by_number.end();)
    one = one->second.expired() ? halos_by_number.erase(one) : std::next(one);
  halos_by_number[state->number] = state->mesh_of_plans.halo = state;
  return state;
}

std::deque<HaloExchange>& HaloState::covered() {
  if (obstacle_to_averaging_)
    throw std::invalid_argument("partita::Halo::average_down: " + *obstacle_to_averaging_);
  return covered_;
}

const GatherTables& HaloState::gather_tables() {
  return *once(gather_tables_,
               [&] { return std::make_shared<GatherTables>(space, mesh(), views(), ghosts()); });
}

std::shared_ptr<HaloState> HaloState::faces(int axis) {
  if (axis < 0 || axis > 2)
    throw std::invalid_argument("partita::Halo::faces: the axis must be 0, 1 or 2, not " +
                                std::to_string(axis));
  const std::lock_guard one_thread(building_faces_);
  if (!faces_[axis])
    faces_[axis] = registered(std::make_shared<HaloState>(*this, mesh().faces(axis)));
  return faces_[axis];
}

FieldCheck HaloState::check_for_fill(const char* call) const {
  const HaloRules& rules = mesh().rules;
  return {call, views(), ghosts().plan.takes_means,
          rules.coupled && rules.prolongation != Prolongation::constant};
}

void HaloState::take_turn(const std::function<void()>& work) {
  std::unique_lock turn(exchanging_, std::try_to_lock);
  const bool had_to_wait = !turn.owns_lock();
  if (had_to_wait) turn.lock();
  if (!has_other_ranks()) return work();
  Observer::announce(ranks.communicator);
  try {
    if (had_to_wait)
      throw std::logic_error(
          "partita::Halo: two threads use one halo at once, and other ranks cannot know in which "
          "order; give each thread a halo of its own");
    work();
  } catch (...) {
    ranks.communicator->give_up(failure_text(*ranks.communicator, std::current_exception()));
    throw;
  }
}

void HaloState::require_ended() const {
  if (begun_)
    throw std::logic_error(
        "partita::Halo: a fill has begun and not ended; give one call all its fields");
}

void HaloState::leave_for_end(std::function<void()> rest) {
  left_for_end_ = std::move(rest);
  begun_ = true;
}

void HaloState::end() {
  if (!std::exchange(begun_, false))
    throw std::logic_error("partita::Halo::end: no fill has begun");
  if (const auto rest = std::exchange(left_for_end_, nullptr)) rest();
}

}  // namespace partita::detail
