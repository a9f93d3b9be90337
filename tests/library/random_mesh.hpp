// Seeded meshes, and what a halo must make of them, worked out cell by cell on dense arrays.
#pragma once

#include <random>

#include "partita/halo.hpp"

namespace partita::library_test {

constexpr double untouched = -7;

// Whole numbers, which a float holds exactly.
inline double start_value(int level, const Point& cell, int component) {
  const std::int64_t mixed = 7 * cell[0] * cell[0] + 131 * cell[1] + 1009 * cell[2] + cell[0] +
                             10007 * std::int64_t{level} + 3001 * std::int64_t{component};
  return static_cast<double>(1 + (mixed % 65521 + 65521) % 65521);
}

enum class Levels { one, leaves, nested };

class RandomMesh {
 public:
  RandomMesh(int seed, Levels levels, int ranks)
      : random_(seed), nested_(levels == Levels::nested), dimensions_(between(1, 3)) {
    layout = Layout(dimensions_);
    const int level_count = levels == Levels::one ? 1 : between(2, dimensions_ == 3 ? 3 : 4);
    Box domain{};
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_axis = axis < dimensions_;
      domain.lo[axis] = has_axis ? between(-9, 9) : 0;
      domain.hi[axis] = domain.lo[axis] + (has_axis ? between(0, level_count > 1 ? 5 : 14) : 0);
      spec.ghosts[axis] = has_axis ? between(0, between(0, 2) == 0 ? 8 : 2) : 0;
      spec.periodic[axis] = between(0, 1) == 1;
    }
    spec.corners = between(0, 1) == 1;
    spec.domain = domain;
    for (int level = 1; level < level_count; ++level)
      layout.set_ratios(level, {between(2, 3), between(1, 2), between(1, 2)});
    for (int level = 0; level < level_count; ++level) {
      domains_.push_back(refined(domain, layout.ratios_between(0, level)));
      held_.emplace_back(domains_.back().cells());
    }
    fill(domain, 0);
    for (int p = 0; p < layout.size(); ++p) owners.push_back(between(0, ranks - 1));
  }

  Box view_cells(int p) const {
    return grown(layout[p].box, {spec.ghosts[0], spec.ghosts[1], spec.ghosts[2]});
  }

  // Along how many axes a cell lies beyond box p.
  int axes_beyond(int p, const Point& cell) const {
    const Box& box = layout[p].box;
    int axes = 0;
    for (int a = 0; a < 3; ++a) axes += cell[a] < box.lo[a] || cell[a] > box.hi[a] ? 1 : 0;
    return axes;
  }

  bool is_ghost(int p, const Point& cell) const {
    return axes_beyond(p, cell) == 1 || (axes_beyond(p, cell) > 1 && spec.corners);
  }

  bool is_beyond_wall(int p, const Point& cell, int axis, int side) const {
    const Box& domain = domains_[layout[p].level];
    return !spec.periodic[axis] &&
           (side < 0 ? cell[axis] < domain.lo[axis] : cell[axis] > domain.hi[axis]);
  }

  double before(int p, const Point& cell, int component) const {
    return axes_beyond(p, cell) == 0 ? start_value(layout[p].level, cell, component) : untouched;
  }

  double after_fill(int p, Point cell, int component) const {
    if (!is_ghost(p, cell)) return before(p, cell, component);
    const int own = layout[p].level;
    const Box& domain = domains_[own];
    for (int axis = 0; axis < 3; ++axis) {
      while (spec.periodic[axis] && cell[axis] < domain.lo[axis]) cell[axis] += domain.extent(axis);
      while (spec.periodic[axis] && cell[axis] > domain.hi[axis]) cell[axis] -= domain.extent(axis);
    }
    if (!intersects(domain, {cell, cell})) return untouched;
    for (int level = own; level >= 0; --level) {
      const Point parent = coarsened({cell, cell}, layout.ratios_between(level, own)).lo;
      if (holds(level, parent)) return start_value(level, parent, component);
    }
    double sum = 0;
    double volume = 0;
    add_finer(own, cell, component, 1, sum, volume);
    return volume > 0 ? sum / volume : untouched;
  }

  double after_averaging(int p, const Point& cell, int component) const {
    return axes_beyond(p, cell) == 0 ? averaged(layout[p].level, cell, component) : untouched;
  }

  Layout layout;
  HaloSpec spec;
  std::vector<int> owners;

 private:
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  int level_count() const { return static_cast<int>(domains_.size()); }

  bool holds(int level, const Point& cell) const {
    return held_[level][offset_in(domains_[level], cell)];
  }

  // Leaves are cut anywhere, so that some coarse cells lie over several boxes, or over a hole.
  void fill(const Box& box, int level) {
    const int axis = between(0, dimensions_ - 1);
    const std::int64_t unit = nested_ && level > 0 ? layout.ratios(level)[axis] : 1;
    const auto places = static_cast<int>(box.extent(axis) / unit) - 1;
    if (places > 0 && between(0, 9) < (box.cells() > 200 ? 8 : 5)) {
      Box low = box;
      Box high = box;
      high.lo[axis] += unit * between(1, places);
      low.hi[axis] = high.lo[axis] - 1;
      fill(low, level);
      fill(high, level);
      return;
    }
    if (between(0, 11) == 0) return;
    const bool has_children = level + 1 < level_count() && between(0, 1) == 0;
    if (has_children) fill(refined(box, layout.ratios(level + 1)), level + 1);
    if (has_children && !nested_) return;
    layout.add(box, level, {});
    for_each_point(
        box, [&](const Point& cell) { held_[level][offset_in(domains_[level], cell)] = true; });
  }

  void add_finer(int level, const Point& cell, int component, double weight, double& sum,
                 double& volume) const {
    if (holds(level, cell)) {
      sum += weight * start_value(level, cell, component);
      volume += weight;
    } else if (level + 1 < level_count()) {
      const Box children = refined({cell, cell}, layout.ratios(level + 1));
      for_each_point(children, [&](const Point& child) {
        add_finer(level + 1, child, component, weight / children.volume(), sum, volume);
      });
    }
  }

  double averaged(int level, const Point& cell, int component) const {
    if (level + 1 == level_count()) return start_value(level, cell, component);
    const Box children = refined({cell, cell}, layout.ratios(level + 1));
    if (!holds(level + 1, children.lo)) return start_value(level, cell, component);
    double sum = 0;
    for_each_point(children,
                   [&](const Point& child) { sum += averaged(level + 1, child, component); });
    return sum / children.volume();
  }

  std::mt19937 random_;
  bool nested_;
  int dimensions_;
  std::vector<Box> domains_;
  std::vector<std::vector<bool>> held_;
};

}  // namespace partita::library_test
