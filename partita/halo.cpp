#include "partita/halo.hpp"

#include <utility>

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
  State(const execution_space& exec, const detail::HaloMesh& mesh, const HaloSpec& spec,
        const Distribution& distribution)
      : space(exec), communicator(distribution.communicator_) {
    std::vector<int> own_boxes;
    const Layout own = own_share(mesh, distribution.ranks_, own_boxes);
    const int levels = mesh.layout.level_count();
    const bool coupled = levels > 1 && spec.between_levels;
    const HaloPlan plan = plan_halos(own, {0, spec.periodic, coupled, spec.corners, mesh.widths});
    views.emplace(mesh, spec, own, plan, std::move(own_boxes));

    std::vector<detail::HaloBlock> blocks;
    blocks.reserve(own.size());
    for (int p = 0; p < own.size(); ++p)
      blocks.push_back({views->view_of(p), grown(own[p].box, mesh.widths).lo, own[p].level});
    ghosts = detail::HaloExchange::of_ghosts(exec, plan, blocks);
    if (coupled)
      obstacle_to_averaging = obstacle_to_coupling(mesh.layout);
    else if (levels > 1)
      obstacle_to_averaging = "this halo was built with spec.between_levels = false";
    for (int level = levels - 2; level >= 0 && !obstacle_to_averaging; --level)
      covered.push_back(detail::HaloExchange::of_covered_cells(exec, plan, blocks, own, level));

    staged = distribution.buffers_ == Buffers::automatic
                 ? detail::on_gpu && communicator && !communicator->takes_gpu_memory()
                 : distribution.buffers_ == Buffers::staged;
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
  std::shared_ptr<const detail::Communicator> communicator;
  bool staged = false;
  std::optional<detail::HaloViews> views;
  detail::HaloExchange ghosts;
  std::vector<detail::HaloExchange> covered;  // finest first
  std::optional<std::string> obstacle_to_averaging;

  bool begun = false;
  std::function<void()> left_for_end;

  std::optional<Plan> cells, interior, rim, outside;
  std::array<std::array<std::optional<Plan>, 2>, 3> walls;
};

Halo::Halo(const execution_space& exec, const std::vector<Box>& boxes, const HaloSpec& spec,
           const Distribution& distribution)
    : state_(std::make_shared<State>(exec, detail::HaloMesh(boxes, spec), spec, distribution)) {}

Halo::Halo(const execution_space& exec, const Layout& layout, const HaloSpec& spec,
           const Distribution& distribution)
    : state_(std::make_shared<State>(exec, detail::HaloMesh(layout, spec), spec, distribution)) {}

void Halo::end() const {
  if (!std::exchange(state_->begun, false))
    throw std::logic_error("partita::Halo::end: no fill has begun");
  if (const auto rest = std::exchange(state_->left_for_end, nullptr)) rest();
}

const std::vector<int>& Halo::own_boxes() const { return state_->views->own_boxes(); }

Plan Halo::cells() const {
  if (!state_->cells) state_->cells.emplace(space(), state_->views->cells());
  return *state_->cells;
}

Plan Halo::interior() const {
  if (!state_->interior) state_->interior.emplace(space(), state_->views->interior());
  return *state_->interior;
}

Plan Halo::rim() const {
  if (!state_->rim) state_->rim = detail::plan_of_regions(space(), state_->views->rim());
  return *state_->rim;
}

Plan Halo::outside() const {
  if (!state_->outside)
    state_->outside = detail::plan_of_regions(space(), state_->views->outside());
  return *state_->outside;
}

Plan Halo::outside(int axis, int side) const {
  if (axis < 0 || axis > 2 || (side != -1 && side != +1))
    throw halo_misuse("outside", "the axis must be 0, 1 or 2, and the side -1 or +1");
  std::optional<Plan>& wall = state_->walls[axis][side > 0 ? 1 : 0];
  if (!wall) wall = detail::plan_of_regions(space(), state_->views->outside(axis, side));
  return *wall;
}

const Halo::execution_space& Halo::space() const { return state_->space; }
detail::HaloExchange& Halo::ghost_exchange() const { return state_->ghosts; }

const detail::HaloExchange& Halo::recordable_exchange() const {
  if (state_->communicator && state_->communicator->size() > 1)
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

int Halo::checked_components(const char* call, const detail::FieldShape& shape, int first,
                             std::optional<int> count) const {
  if (const std::string cause = state_->views->misfit(shape); !cause.empty())
    throw halo_misuse(call, cause);
  const std::optional<int> all = state_->views->components(shape);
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
