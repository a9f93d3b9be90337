// The rules of docs/levels.md, worked out cell by cell on dense arrays.
#pragma once

#include <cmath>
#include <functional>

#include "partita/halo_spec.hpp"
#include "partitions/layout.hpp"

namespace partita::library_test {

class DenseLevels {
 public:
  using Value = std::optional<double>;

  // One component of a field.
  struct Field {
    std::function<double(int level, const Point& cell)> stored;
    int normal_axis = -1;           // if it is a vector's
    bool averages_covered = false;  // as remap does
  };

  DenseLevels() = default;
  DenseLevels(const Layout& layout, const HaloSpec& spec, const Box& domain, int levels)
      : layout_(layout), spec_(spec) {
    layout_.level(levels - 1);
    for (int level = 0; level < levels; ++level) {
      domains_.push_back(refined(domain, layout_.ratios_between(0, level)));
      held_.emplace_back(domains_.back().cells());
    }
    for (const Partition& one : layout.partitions())
      for_each_point(one.box, [&](const Point& cell) {
        held_[one.level][offset_in(domains_[one.level], cell)] = true;
      });
  }

  const Box& domain(int level) const { return domains_[level]; }
  int level_count() const { return static_cast<int>(domains_.size()); }

  bool holds(int level, const Point& cell) const {
    return intersects(domains_[level], {cell, cell}) &&
           held_[level][offset_in(domains_[level], cell)];
  }

  bool is_covered(int level, const Point& cell) const {
    return level + 1 < level_count() && holds(level + 1, children_of(level, cell).lo);
  }

  Point wrapped(int level, Point cell) const {
    const Box& all = domains_[level];
    for (int axis = 0; axis < 3; ++axis) {
      while (spec_.periodic[axis] && cell[axis] < all.lo[axis]) cell[axis] += all.extent(axis);
      while (spec_.periodic[axis] && cell[axis] > all.hi[axis]) cell[axis] -= all.extent(axis);
    }
    return cell;
  }

  Value value(const Field& field, int own, Point cell, bool with_slopes = true) const {
    cell = wrapped(own, cell);
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_above = cell[axis] > domains_[own].hi[axis];
      if (!is_above && cell[axis] >= domains_[own].lo[axis]) continue;
      const Wall wall = spec_.walls[axis][is_above ? 1 : 0];
      if (wall == Wall::keep) return {};
      const std::int64_t edge = is_above ? domains_[own].hi[axis] : domains_[own].lo[axis];
      cell[axis] = wall == Wall::outflow ? edge : 2 * edge - cell[axis] + (is_above ? 1 : -1);
      const Value inside = value(field, own, cell, with_slopes);
      return inside && wall == Wall::reflect && axis == field.normal_axis ? -*inside : inside;
    }
    for (int level = own; level >= 0; --level) {
      const Point ratios = layout_.ratios_between(level, own);
      const Point parent = coarsened({cell, cell}, ratios).lo;
      if (!holds(level, parent)) continue;
      double sum = kept(field, level, parent);
      const auto slopes = with_slopes && level < own ? slopes_of(field, level, parent, ratios)
                                                     : std::array<double, 3>{};
      for (int a = 0; a < 3; ++a)
        sum +=
            slopes[a] * ((double(cell[a] - parent[a] * ratios[a]) + 0.5) / double(ratios[a]) - 0.5);
      return sum;
    }
    double sum = 0;
    double volume = 0;
    add_finer(field, own, cell, 1, sum, volume);
    return volume > 0 ? Value(sum / volume) : Value();
  }

  // What the finer cells beside one face of a cell gain through it, in volumes of that cell.
  // flux(level, face) is times that level's weight.
  Value gain_of_finer(int level, Point cell, int axis, int side,
                      const std::function<double(int, const Point&)>& flux) const {
    cell[axis] += side;
    cell = wrapped(level, cell);
    if (!intersects(domains_[level], {cell, cell})) return {};
    for (int coarser = 0; coarser <= level; ++coarser) {
      const Point parent = coarsened({cell, cell}, layout_.ratios_between(coarser, level)).lo;
      if (holds(coarser, parent) && !is_covered(coarser, parent)) return {};
    }
    return gain_of_children(level, cell, axis, side, flux);
  }

 private:
  Box children_of(int level, const Point& cell) const {
    return refined({cell, cell}, layout_.ratios(level + 1));
  }

  double kept(const Field& field, int level, const Point& cell) const {
    if (!field.averages_covered || !is_covered(level, cell)) return field.stored(level, cell);
    double sum = 0;
    const Box children = children_of(level, cell);
    for_each_point(children, [&](const Point& child) { sum += kept(field, level + 1, child); });
    return sum / children.volume();
  }

  void add_finer(const Field& field, int level, const Point& cell, double weight, double& sum,
                 double& volume) const {
    if (holds(level, cell)) {
      sum += weight * kept(field, level, cell);
      volume += weight;
    } else if (level + 1 < level_count()) {
      const Box children = children_of(level, cell);
      for_each_point(children, [&](const Point& child) {
        add_finer(field, level + 1, child, weight / children.volume(), sum, volume);
      });
    }
  }

  std::array<double, 3> slopes_of(const Field& field, int level, const Point& parent,
                                  const Point& ratios) const {
    std::array<double, 3> slopes{};
    if (spec_.prolongation == Prolongation::constant) return slopes;
    const double centre = kept(field, level, parent);
    const auto at = [&](const Point& offset) {
      return value(field, level, shifted({parent, parent}, offset).lo, false);
    };
    double reach = 0;
    for (int axis = 0; axis < layout_.dimensions(); ++axis) {
      Point step{};
      step[axis] = 1;
      const Value below = at(negated(step)), above = at(step);
      if (!below || !above || (centre - *below) * (*above - centre) <= 0) continue;
      const double l = std::abs(centre - *below), r = std::abs(*above - centre);
      const double size = spec_.prolongation == Prolongation::minmod
                              ? std::min(l, r)
                              : std::min({2 * l, 2 * r, (l + r) / 2});
      slopes[axis] = std::copysign(size, *above - centre);
      reach += size * double(ratios[axis] - 1) / double(2 * ratios[axis]);
    }
    if (spec_.prolongation == Prolongation::minmod || reach == 0) return slopes;
    double most = centre, least = centre;
    for_each_point(grown({}, 1, layout_.dimensions()), [&](const Point& offset) {
      most = std::max(most, at(offset).value_or(centre));
      least = std::min(least, at(offset).value_or(centre));
    });
    for (double& slope : slopes)
      slope *= std::min({1.0, (most - centre) / reach, (centre - least) / reach});
    return slopes;
  }

  Value gain_of_children(int level, const Point& cell, int axis, int side,
                         const std::function<double(int, const Point&)>& flux) const {
    if (level + 1 == level_count()) return {};
    Box touching = children_of(level, cell);
    const double count = touching.volume();
    touching.lo[axis] = touching.hi[axis] = side > 0 ? touching.lo[axis] : touching.hi[axis];
    Value sum;
    for_each_point(touching, [&](const Point& child) {
      Point face = child;
      face[axis] += side > 0 ? 0 : 1;
      const Value gain = holds(level + 1, child) && !is_covered(level + 1, child)
                             ? side * flux(level + 1, face)
                             : gain_of_children(level + 1, child, axis, side, flux);
      if (gain) sum = sum.value_or(0) + *gain / count;
    });
    return sum;
  }

  Layout layout_;
  HaloSpec spec_;
  std::vector<Box> domains_;
  std::vector<std::vector<bool>> held_;
};

}  // namespace partita::library_test
