#include "partita/plan.hpp"

#include <map>
#include <mutex>
#include <stdexcept>

#include "partita/detail/plan_tables.hpp"

namespace partita {

struct Plan::State {
  State(const execution_space& exec, const std::vector<Box>& boxes, const std::string& strategy)
      : boxes(boxes),
        strategy(strategy),
        tables(exec, boxes, detail::PatternAndPolicy::named(strategy)) {}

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
  return with_bounds_moved({-widths[0], -widths[1], -widths[2]}, widths);
}

Plan Plan::shrunk(int i, int j, int k) const {
  const Point widths{i, j, k};
  return with_bounds_moved(widths, {-widths[0], -widths[1], -widths[2]});
}

Plan Plan::faces(int axis) const {
  if (axis < 0 || axis > 2)
    throw std::invalid_argument("partita::Plan::faces: the axis must be 0, 1 or 2, not " +
                                std::to_string(axis));
  Point one_more{};
  one_more[axis] = 1;
  return with_bounds_moved({}, one_more);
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
  return state_->derived.try_emplace({lo, hi}, space(), moved, strategy()).first->second;
}

const detail::PlanTables& detail::tables_of(const Plan& plan) { return plan.state_->tables; }

}  // namespace partita
