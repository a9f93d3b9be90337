#pragma once

#include <memory>
#include <string>
#include <vector>

#include "partita/launch/loop_order.hpp"

namespace partita {

class Plan;

namespace detail {
class ChainCache;
class ChainMemory;
class Communicator;
class HaloState;
struct PlanTables;
struct RegionsByBox;

// What a plan hands on to those that are derived from it. A halo's plans know its mesh.
struct MeshOfPlan {
  LoopOrder order;
  std::array<bool, 3> has_axis{true, true, true};  // in that order
  std::shared_ptr<Communicator> ranks = {};
  std::shared_ptr<ChainMemory> chain_memory = {};  // a plan makes one if this is null
  std::weak_ptr<HaloState> halo = {};              // which keeps its plans
};

const PlanTables& tables_of(const Plan& plan);
const MeshOfPlan& mesh_of(const Plan& plan);
const std::vector<Box>& loop_boxes(const Plan& plan);  // with their axes in the loop's order
ChainCache& chains_of(const Plan& plan);
ChainMemory& chain_memory_of(const Plan& plan);

template <class Kernel>
decltype(auto) in_order_of(const Plan& plan, const Kernel& kernel) {
  require_one_order(mesh_of(plan).order, loop_order);
  return in_loop_order(kernel);
}

// Fused plans, of boxes in the loop's order. The kernels of the second get `b` for each of
// regions[b], which must be disjoint.
Plan plan_on_mesh(const Space& exec, const MeshOfPlan& mesh, const std::vector<Box>& boxes);
Plan plan_on_mesh(const Space& exec, const MeshOfPlan& mesh,
                  const std::vector<std::vector<Box>>& regions);
Plan plan_on_mesh(const Space& exec, const MeshOfPlan& mesh, const std::vector<Box>& regions,
                  const RegionsByBox& by_box);
}  // namespace detail

// How to launch over a list of boxes. It holds geometry and no data, so one plan serves every
// kernel over those boxes until the next regrid. Copies share their tables.
class Plan {
 public:
  using execution_space = Kokkos::DefaultExecutionSpace;

  // Boxes are inclusive index ranges, and may be empty, negative or overlapping. Launches go to
  // `exec`. Throws std::invalid_argument for an unknown strategy, and std::length_error for boxes
  // that it cannot index with an int. Leave the last argument out.
  Plan(const execution_space& exec, const std::vector<Box>& boxes,
       const std::string& strategy = "fused", detail::LoopOrder order = detail::loop_order);

  template <class Other, class = std::enable_if_t<Kokkos::is_execution_space<Other>::value>>
  Plan(const Other& /*exec*/, const std::vector<Box>& /*boxes*/,
       const std::string& /*strategy*/ = "") {
    static_assert(
        std::is_same_v<Other, execution_space>,
        "partita::Plan launches on Kokkos::DefaultExecutionSpace: pass an instance of it");
  }

  const execution_space& space() const;
  const std::vector<Box>& boxes() const;
  const std::string& strategy() const;

  // The same boxes with more or fewer cells on every side; an empty box stays empty. Such a plan is
  // built when it is first asked for, and kept with this one. One width leaves out the axes that a
  // halo's layout lacks.
  Plan grown(int width) const;
  Plan grown(int i, int j, int k) const;
  Plan grown(const std::array<int, 3>& below, const std::array<int, 3>& above) const;
  Plan shrunk(int width) const;
  Plan shrunk(int i, int j, int k) const;

  // The faces across an axis (0, 1 or 2): one index more along it, so that face i is the low face
  // of cell i.
  Plan faces(int axis) const;

  // A new plan that visits the same indices under another strategy.
  Plan with_strategy(const std::string& strategy) const;

 private:
  friend const detail::PlanTables& detail::tables_of(const Plan& plan);
  friend const std::vector<Box>& detail::loop_boxes(const Plan& plan);
  friend detail::ChainCache& detail::chains_of(const Plan& plan);
  friend detail::ChainMemory& detail::chain_memory_of(const Plan& plan);
  friend const detail::MeshOfPlan& detail::mesh_of(const Plan& plan);
  friend Plan detail::plan_on_mesh(const execution_space& exec, const detail::MeshOfPlan& mesh,
                                   const std::vector<Box>& boxes);
  friend Plan detail::plan_on_mesh(const execution_space& exec, const detail::MeshOfPlan& mesh,
                                   const std::vector<Box>& regions,
                                   const detail::RegionsByBox& by_box);
  struct State;

  explicit Plan(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace partita
