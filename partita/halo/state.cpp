#include "partita/halo/state.hpp"

#include "partita/chain/tables.hpp"
#include "partita/halo/gather_tables.hpp"
#include "partitions/exchange/fill.hpp"
#include "partitions/halo_plan.hpp"

namespace partita::detail {
namespace {

std::mutex registering;
std::map<std::uint64_t, std::weak_ptr<HaloState>> halos_by_number;

}  // namespace

template <class Boxes>
HaloState::HaloState(const Space& exec, const Boxes& boxes, const HaloSpec& spec,
                     const Distribution& distribution)
    : space(exec) {
  if (!distribution.communicator_) {
    mesh_.emplace(boxes, spec);
    build(spec, distribution.buffers_);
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
    mesh_.emplace(boxes, spec, HaloMesh::Owners{distribution.ranks_, all.rank(), all.size()});
    build(spec, distribution.buffers_);
  });
}

template HaloState::HaloState(const Space&, const std::vector<Box>&, const HaloSpec&,
                              const Distribution&);
template HaloState::HaloState(const Space&, const Layout&, const HaloSpec&, const Distribution&);

HaloState::~HaloState() {
  if (has_other_ranks() && std::uncaught_exceptions() > exceptions_at_first_)
    ranks.communicator->give_up("an exception on rank " +
                                std::to_string(ranks.communicator->rank()) +
                                " destroyed this halo");
}

void HaloState::build(const HaloSpec& spec, Buffers buffers) {
  const HaloMesh& mesh = *mesh_;
  mesh.require_int_cells();
  mesh_of_plans = {mesh.has_axis, ranks.communicator, std::make_shared<ChainMemory>()};
  ranks.staged = buffers == Buffers::automatic
                     ? on_gpu && ranks.communicator && !ranks.communicator->takes_gpu_memory()
                     : buffers == Buffers::staged;
  views_.emplace(mesh);
  ghosts_ = std::make_unique<HaloExchange>(space, plan_fill(mesh, mesh.rules), &mesh);
  ranks.add_neighbours(ghosts_->plan);

  const int levels = mesh.layout.level_count();
  if (levels > 1)
    obstacle_to_averaging_ = spec.between_levels
                                 ? obstacle_to_coupling(mesh.layout)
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
