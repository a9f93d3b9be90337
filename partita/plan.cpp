#include "partita/plan.hpp"

#include <map>
#include <mutex>
#include <stdexcept>

#include "partita/detail/plan_tables.hpp"

namespace partita {

struct Plan::State {
  State(const execution_space& exec, const std::vector<Box>& boxes, const std::string& strategy,
        const std::optional<detail::RegionsByBox>& regions = {})
      : boxes(boxes),
        strategy(strategy),
        tables(exec, boxes, detail::PatternAndPolicy::named(strategy), regions) {}

  std::vector<Box> boxes;
  std::string strategy;
  detail::PlanTables tables;

  std::mutex mutex;
  std::map<std::pair<Point, Point>, Plan> derived;  // by how far the bounds are moved
};

Plan::Plan(const execution_space& exec, const std::vector<Box>& boxes, const std::string& strategy)
    : state_(std::make_shared<State>(exec, boxes, strategy)) {}

const Plan::execution_space& Plan::space() const { return state_->tables.space; }
const std::vector<Box>& Plan::boxes() const { return state_->boxes; }
const std::string& Plan::strategy() const { return state_->strategy; }

Plan Plan::grown(int i, int j, int k) const {
  const Point widths{i, j, k};
  return with_bounds_moved(negated(widths), widths);
}

Plan Plan::shrunk(int i, int j, int k) const {
  const Point widths{i, j, k};
  return with_bounds_moved(widths, negated(widths));
}

Plan Plan::faces(int axis) const {
  if (axis < 0 || axis > 2)
    throw std::invalid_argument("partita::Plan::faces: the axis must be 0, 1 or 2, not " +
                                std::to_string(axis));
  Point one_more{};
  one_more[axis] = 1;
  return with_bounds_moved({}, one_more);
}

Plan Plan::with_strategy(const std::string& strategy) const {
  return Plan(std::make_shared<State>(space(), boxes(), strategy, state_->tables.regions));
}

Plan Plan::with_bounds_moved(const Point& lo, const Point& hi) const {
  const std::lock_guard lock(state_->mutex);
  if (const auto known = state_->derived.find({lo, hi}); known != state_->derived.end())
    return known->second;
  std::vector<Box> moved = boxes();
  for (Box& box : moved) {
    if (box.empty()) continue;
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] += lo[axis];
      box.hi[axis] += hi[axis];
    }
  }
  const Plan plan(std::make_shared<State>(space(), moved, strategy(), state_->tables.regions));
  return state_->derived.try_emplace({lo, hi}, plan).first->second;
}

const detail::PlanTables& detail::tables_of(const Plan& plan) { return plan.state_->tables; }

Plan detail::plan_of_regions(const Space& exec, const std::vector<std::vector<Box>>& regions) {
  std::vector<Box> all;
  RegionsByBox by_box;
  for (const std::vector<Box>& of_box : regions) {
    all.insert(all.end(), of_box.begin(), of_box.end());
    by_box.first.push_back(static_cast<int>(all.size()));
  }
  return Plan(std::make_shared<Plan::State>(exec, all, "fused", by_box));
}

}  // namespace partita
