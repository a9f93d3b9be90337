#include "partita/halo.hpp"

#include <mutex>
#include <set>
#include <utility>

#include "partita/chain/tables.hpp"
#include "partita/detail/halo_views.hpp"

namespace partita {
namespace {

std::invalid_argument halo_misuse(const std::string& call, const std::string& cause) {
  return std::invalid_argument("partita::Halo" + (call.empty() ? "" : "::" + call) + ": " + cause);
}

void require_a_rank_for_each_box(const std::vector<int>& ranks, int boxes, int size) {
  if (static_cast<int>(ranks.size()) != boxes)
    throw halo_misuse("", "there are " + std::to_string(boxes) + " boxes, but " +
                              std::to_string(ranks.size()) +
                              " ranks for them; every rank gives all boxes");
  for (int b = 0; b < boxes; ++b)
    if (ranks[b] < 0 || ranks[b] >= size)
      throw halo_misuse("", "box " + std::to_string(b) + " belongs to rank " +
                                std::to_string(ranks[b]) + ", but the communicator has " +
                                std::to_string(size));
}

}  // namespace

struct Halo::State {
  // `Boxes` is a list of them, or a Layout.
  template <class Boxes>
  State(const execution_space& exec, const Boxes& boxes, const HaloSpec& spec,
        const Distribution& distribution)
      : space(exec) {
    const auto build_own = [&] { build(detail::HaloMesh(boxes, spec), spec, distribution); };
    if (!distribution.communicator_) {
      build_own();
      return;
    }
    communicator = distribution.communicator_->duplicate();
    const std::string differs =
        disagreement(*communicator, detail::shared_inputs(boxes, spec, distribution.ranks_));
    if (!differs.empty())
      throw halo_misuse("",
                        "the ranks disagree: " + differs +
                            "; every rank must give all the boxes, and the same owners and spec");
    std::exception_ptr own;
    try {
      build_own();
    } catch (...) {
      own = std::current_exception();
    }
    throw_together(*communicator, own);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (has_other_ranks() && std::uncaught_exceptions() > exceptions_at_first)
      communicator->give_up("an exception on rank " + std::to_string(communicator->rank()) +
                            " destroyed this halo");
  }

  bool has_other_ranks() const { return communicator && communicator->size() > 1; }

  // Makes a plan on the first call.
  template <class Cells>
  Plan plan_of(std::optional<Plan>& kept, const Cells& cells) {
    const std::lock_guard one_thread(planning);
    if (!kept) kept = plan_on_mesh(space, mesh_of_plans, cells(*views));
    return *kept;
  }

  void build(const detail::HaloMesh& mesh, const HaloSpec& spec, const Distribution& distribution) {
    mesh_of_plans = {mesh.has_axis, communicator, std::make_shared<detail::ChainMemory>()};
    std::vector<int> own_boxes;
    const Layout own = own_share(mesh, distribution.ranks_, own_boxes);
    const int levels = mesh.layout.level_count();
    const bool coupled = levels > 1 && spec.between_levels;
    const HaloPlan plan = plan_halos(own, {mesh.widths, spec.periodic, coupled, spec.corners});
    views.emplace(mesh, spec, own, plan, std::move(own_boxes));

    std::vector<detail::HaloBlock> blocks;
    blocks.reserve(own.size());
    for (int p = 0; p < own.size(); ++p)
      blocks.push_back({views->view_of(p), grown(own[p].box, mesh.widths).lo, own[p].level});
    ghosts = detail::HaloExchange::of_ghosts(space, plan, blocks);
    if (coupled)
      obstacle_to_averaging = obstacle_to_coupling(mesh.layout);
    else if (levels > 1)
      obstacle_to_averaging = "this halo was built with spec.between_levels = false";
    for (int level = levels - 2; level >= 0 && !obstacle_to_averaging; --level)
      covered.push_back(detail::HaloExchange::of_covered_cells(space, plan, blocks, own, level));

    staged = distribution.buffers_ == Buffers::automatic
                 ? detail::on_gpu && communicator && !communicator->takes_gpu_memory()
                 : distribution.buffers_ == Buffers::staged;
    if (communicator) communicator->neighbours = neighbours();
  }

  std::vector<int> neighbours() const {
    std::set<int> ranks;
    for (const int rank : ghosts.neighbours()) ranks.insert(rank);
    for (const detail::HaloExchange& exchange : covered)
      for (const int rank : exchange.neighbours()) ranks.insert(rank);
    return {ranks.begin(), ranks.end()};
  }

  Layout own_share(const detail::HaloMesh& mesh, const std::vector<int>& ranks,
                   std::vector<int>& own_boxes) const {
    if (communicator) require_a_rank_for_each_box(ranks, mesh.box_count, communicator->size());
    for (int b = 0; b < mesh.box_count; ++b)
      if (!communicator || ranks[b] == communicator->rank()) own_boxes.push_back(b);
    if (!communicator) return mesh.layout;
    Share share{std::make_shared<const Layout>(mesh.layout),
                {},
                communicator->size(),
                communicator->rank(),
                /*others_run=*/true};
    for (const int b : mesh.numbers) share.owners.push_back(ranks[b]);
    return Layout(std::move(share));
  }

  execution_space space;
  std::shared_ptr<detail::Communicator> communicator;  // this halo's alone
  int exceptions_at_first = std::uncaught_exceptions();
  bool staged = false;
  std::optional<detail::HaloViews> views;
  detail::HaloExchange ghosts;
  std::vector<detail::HaloExchange> covered;  // finest first
  std::optional<std::string> obstacle_to_averaging;

  std::mutex exchanging;
  bool begun = false;
  std::function<void()> left_for_end;

  std::mutex planning;
  detail::MeshOfPlan mesh_of_plans;
  std::optional<Plan> cells, interior, rim, outside;
  std::array<std::array<std::optional<Plan>, 2>, 3> walls;
};

Halo::Halo(const execution_space& exec, const std::vector<Box>& boxes, const HaloSpec& spec,
           const Distribution& distribution)
    : state_(std::make_shared<State>(exec, boxes, spec, distribution)) {}

Halo::Halo(const execution_space& exec, const Layout& layout, const HaloSpec& spec,
           const Distribution& distribution)
    : state_(std::make_shared<State>(exec, layout, spec, distribution)) {}

void Halo::take_turn(const std::function<void()>& work) const {
  std::unique_lock turn(state_->exchanging, std::try_to_lock);
  const bool had_to_wait = !turn.owns_lock();
  if (had_to_wait) turn.lock();
  if (!state_->has_other_ranks()) return work();
  detail::Observer::announce(state_->communicator);
  try {
    if (had_to_wait)
      throw std::logic_error(
          "partita::Halo: two threads use one halo at once, and other ranks cannot know in which "
          "order; give each thread a halo of its own");
    work();
  } catch (...) {
    state_->communicator->give_up(failure_text(*state_->communicator, std::current_exception()));
    throw;
  }
}

void Halo::end() const {
  in_turn([&] { end_exchange(); });
}

void Halo::end_exchange() const {
  if (!std::exchange(state_->begun, false))
    throw std::logic_error("partita::Halo::end: no fill has begun");
  if (const auto rest = std::exchange(state_->left_for_end, nullptr)) rest();
}

const std::vector<int>& Halo::own_boxes() const { return state_->views->own_boxes(); }

Plan Halo::cells() const {
  return state_->plan_of(state_->cells, [](const auto& views) { return views.cells(); });
}

Plan Halo::interior() const {
  return state_->plan_of(state_->interior, [](const auto& views) { return views.interior(); });
}

Plan Halo::rim() const {
  return state_->plan_of(state_->rim, [](const auto& views) { return views.rim(); });
}

Plan Halo::outside() const {
  return state_->plan_of(state_->outside, [](const auto& views) { return views.outside(); });
}

Plan Halo::outside(int axis, int side) const {
  if (axis < 0 || axis > 2 || (side != -1 && side != +1))
    throw halo_misuse("outside", "the axis must be 0, 1 or 2, and the side -1 or +1");
  return state_->plan_of(state_->walls[axis][side > 0 ? 1 : 0],
                         [&](const auto& views) { return views.outside(axis, side); });
}

const Halo::execution_space& Halo::space() const { return state_->space; }
detail::HaloExchange& Halo::ghost_exchange() const { return state_->ghosts; }

const detail::HaloExchange& Halo::recordable_exchange() const {
  if (state_->has_other_ranks())
    throw std::invalid_argument(
        "partita::Graph::fill: a graph cannot hold messages between ranks; call halo.fill between "
        "two graphs");
  return state_->ghosts;
}

std::vector<detail::HaloExchange>& Halo::covered_exchanges() const {
  if (state_->obstacle_to_averaging)
    throw halo_misuse("average_down", *state_->obstacle_to_averaging);
  return state_->covered;
}

detail::HaloExchange::Buffer& Halo::buffer_for(detail::HaloExchange& exchange,
                                               std::int64_t bytes_per_cell) const {
  return exchange.buffer_for(space(), bytes_per_cell, *state_->communicator, state_->staged);
}

int Halo::checked_components(const char* call, const detail::PackRecord& pack, int first,
                             std::optional<int> count) const {
  if (const std::string cause = state_->views->misfit(pack); !cause.empty())
    throw halo_misuse(call, cause);
  const std::optional<int> all = state_->views->components(pack);
  if (all && count && (first < 0 || *count < 0 || *count > *all - first))
    throw halo_misuse(call, "the Views have " + std::to_string(*all) + " components, so not " +
                                std::to_string(*count) + " from number " + std::to_string(first) +
                                " on");
  return count.value_or(all.value_or(0));
}

void Halo::refuse_means(const char* call) {
  throw halo_misuse(call,
                    "coarse cells take the mean of finer ones, so values must be numbers: built-in "
                    "ones, or Kokkos::complex");
}

void Halo::require_ended() const {
  if (state_->begun)
    throw std::logic_error(
        "partita::Halo: a fill has begun and not ended; give one call all its fields");
}

void Halo::leave_for_end(std::function<void()> rest) const {
  state_->left_for_end = std::move(rest);
  state_->begun = true;
}

}  // namespace partita
