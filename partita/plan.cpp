#include "partita/plan.hpp"

#include <map>
#include <mutex>
#include <stdexcept>

#include "partita/chain/tables.hpp"
#include "partita/launch/plan_tables.hpp"

namespace partita {
namespace {

using Widths = Over::Widths;

// Regions of one box may have grown into each other, and each cell stays with the first.
void make_disjoint(std::vector<Box>& all, detail::RegionsByBox& by_box) {
  std::vector<Box> disjoint;
  detail::RegionsByBox counted;
  for (std::size_t b = 0; b + 1 < by_box.first.size(); ++b) {
    for (int entry = by_box.first[b]; entry < by_box.first[b + 1]; ++entry) {
      std::vector<Box> rest{all[entry]};
      for (int earlier = by_box.first[b]; earlier < entry; ++earlier) subtract(rest, all[earlier]);
      disjoint.insert(disjoint.end(), rest.begin(), rest.end());
    }
    counted.first.push_back(static_cast<int>(disjoint.size()));
  }
  all = std::move(disjoint);
  by_box = std::move(counted);
}

// They are checked here, so that a message shows a box as it was given.
std::optional<std::vector<Box>> checked_in_own_order(const std::vector<Box>& boxes,
                                                     detail::LoopOrder order) {
  if (order.fastest == 0) return std::nullopt;
  std::vector<Box> given = order.of(boxes);
  detail::int_boxes(given);
  return given;
}

}  // namespace

struct Plan::State {
  State(const execution_space& exec, std::vector<Box> in_loop_order, const std::string& strategy,
        detail::MeshOfPlan mesh, const std::optional<detail::RegionsByBox>& regions = {})
      : boxes(std::move(in_loop_order)),
        strategy(strategy),
        mesh(std::move(mesh)),
        given(checked_in_own_order(boxes, this->mesh.order)),
        tables(exec, boxes, detail::PatternAndPolicy::named(strategy), regions) {
    if (!this->mesh.chain_memory) this->mesh.chain_memory = std::make_shared<detail::ChainMemory>();
  }

  std::vector<Box> boxes;  // in the loop's order
  std::string strategy;
  detail::MeshOfPlan mesh;
  std::optional<std::vector<Box>> given;  // in the program's order, if that is another
  detail::PlanTables tables;
  detail::ChainCache chains;

  std::mutex mutex;
  std::map<std::pair<Widths, Widths>, Plan> derived;  // by how far they are grown
};

Plan::Plan(const execution_space& exec, const std::vector<Box>& boxes, const std::string& strategy,
           detail::LoopOrder order)
    : state_(std::make_shared<State>(exec, order.of(boxes), strategy, detail::MeshOfPlan{order})) {}

const Plan::execution_space& Plan::space() const { return state_->tables.space; }
const std::vector<Box>& Plan::boxes() const {
  const std::optional<std::vector<Box>>& given = state_->given;
  return given ? *given : state_->boxes;
}
const std::string& Plan::strategy() const { return state_->strategy; }

Plan Plan::grown(int width) const {
  const auto [i, j, k] = state_->mesh.order.of(state_->mesh.has_axis);
  return grown(i ? width : 0, j ? width : 0, k ? width : 0);
}

Plan Plan::grown(int i, int j, int k) const { return grown(Widths{i, j, k}, Widths{i, j, k}); }
Plan Plan::shrunk(int width) const { return grown(-width); }
Plan Plan::shrunk(int i, int j, int k) const { return grown(-i, -j, -k); }

Plan Plan::faces(int axis) const {
  if (axis < 0 || axis > 2)
    throw std::invalid_argument("partita::Plan::faces: the axis must be 0, 1 or 2, not " +
                                std::to_string(axis));
  Widths one_more{};
  one_more[axis] = 1;
  return grown({}, one_more);
}

Plan Plan::with_strategy(const std::string& strategy) const {
  return Plan(std::make_shared<State>(space(), state_->boxes, strategy, state_->mesh,
                                      state_->tables.regions));
}

Plan Plan::grown(const std::array<int, 3>& below, const std::array<int, 3>& above) const {
  const detail::Reach reach{{below[0], below[1], below[2]}, {above[0], above[1], above[2]}};
  const std::lock_guard lock(state_->mutex);
  if (const auto known = state_->derived.find({below, above}); known != state_->derived.end())
    return known->second;
  std::vector<Box> moved = boxes();
  for (Box& box : moved) box = state_->mesh.order.of(extended(box, reach));
  std::optional<detail::RegionsByBox> regions = state_->tables.regions;
  if (regions) make_disjoint(moved, *regions);
  const Plan plan(
      std::make_shared<State>(space(), std::move(moved), strategy(), state_->mesh, regions));
  return state_->derived.try_emplace({below, above}, plan).first->second;
}

const detail::PlanTables& detail::tables_of(const Plan& plan) { return plan.state_->tables; }
const std::vector<Box>& detail::loop_boxes(const Plan& plan) { return plan.state_->boxes; }
detail::ChainCache& detail::chains_of(const Plan& plan) { return plan.state_->chains; }
detail::ChainMemory& detail::chain_memory_of(const Plan& plan) {
  return *mesh_of(plan).chain_memory;
}
const detail::MeshOfPlan& detail::mesh_of(const Plan& plan) { return plan.state_->mesh; }

void detail::require_one_order(LoopOrder of_plan, LoopOrder of_caller) {
  if (of_plan.fastest != of_caller.fastest)
    throw std::invalid_argument(
        "partita: this plan or halo was made in a file with another PARTITA_IJK_VIEW; define it "
        "alike for all of the program's files");
}

Plan detail::plan_on_mesh(const Space& exec, const MeshOfPlan& mesh,
                          const std::vector<Box>& boxes) {
  return Plan(std::make_shared<Plan::State>(exec, boxes, "fused", mesh));
}

Plan detail::plan_on_mesh(const Space& exec, const MeshOfPlan& mesh,
                          const std::vector<std::vector<Box>>& regions) {
  std::vector<Box> all;
  RegionsByBox by_box;
  for (const std::vector<Box>& of_box : regions) {
    all.insert(all.end(), of_box.begin(), of_box.end());
    by_box.first.push_back(static_cast<int>(all.size()));
  }
  return plan_on_mesh(exec, mesh, all, by_box);
}

Plan detail::plan_on_mesh(const Space& exec, const MeshOfPlan& mesh,
                          const std::vector<Box>& regions, const RegionsByBox& by_box) {
  return Plan(std::make_shared<Plan::State>(exec, regions, "fused", mesh, by_box));
}

}  // namespace partita
