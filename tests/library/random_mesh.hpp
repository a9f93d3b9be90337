// Seeded meshes, and what a halo must make of them, worked out cell by cell on dense arrays.
#pragma once

#include <random>

#include "tests/library/dense_levels.hpp"

namespace partita::library_test {

constexpr double untouched = -7;

constexpr int largest_start_value = 65521;

// Whole numbers, which a float holds exactly.
inline double start_value(int level, const Point& cell, int component) {
  const std::int64_t mixed = 7 * cell[0] * cell[0] + 131 * cell[1] + 1009 * cell[2] + cell[0] +
                             10007 * std::int64_t{level} + 3001 * std::int64_t{component};
  return static_cast<double>(1 + (mixed % largest_start_value + largest_start_value) %
                                     largest_start_value);
}

// Boxes of `whole_leaves` cover whole cells of the level before, as nested ones do.
enum class Levels { one, leaves, nested, whole_leaves };
enum class Holes { some, none };

class RandomMesh {
 public:
  RandomMesh(int seed, Levels levels, int ranks, Holes holes = Holes::some)
      : random_(seed), holes_(holes), ranks_(ranks), dimensions_(between(1, 3)) {
    layout = Layout(dimensions_);
    const int level_count = levels == Levels::one ? 1 : between(2, dimensions_ == 3 ? 3 : 4);
    Box domain{};
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_axis = axis < dimensions_;
      domain.lo[axis] = has_axis ? between(-9, 9) : 0;
      domain.hi[axis] =
          domain.lo[axis] +
          (has_axis ? (level_count > 1 ? between(0, 2) + between(0, 4) : between(0, 14)) : 0);
      spec.ghosts[axis] = has_axis ? between(0, between(0, 2) == 0 ? 8 : 2) : 0;
      spec.periodic[axis] = between(0, 1) == 1;
      for (Wall& wall : spec.walls[axis]) wall = static_cast<Wall>(between(0, 2));
    }
    spec.corners = between(0, 1) == 1;
    spec.domain = domain;
    spec.prolongation = static_cast<Prolongation>(between(0, 2));
    for (int level = 1; level < level_count; ++level)
      layout.set_ratios(level, {between(2, 3), between(1, 2), between(1, 2)});
    layout.level(0).domain = domain;
    make_boxes(levels);
  }

  // Other boxes and ghosts over the same levels.
  RandomMesh regridded(Levels levels) const {
    RandomMesh other = *this;
    other.layout = layout.subset({});
    other.spec.ghosts[0] = other.between(0, 2);
    other.make_boxes(levels);
    return other;
  }

  DenseLevels::Field field(int component, int first_of_vector = no_vector) const {
    return {
        [component](int level, const Point& cell) { return start_value(level, cell, component); },
        component - first_of_vector};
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
    const Box& domain = dense.domain(layout[p].level);
    return !spec.periodic[axis] &&
           (side < 0 ? cell[axis] < domain.lo[axis] : cell[axis] > domain.hi[axis]);
  }

  double before(int p, const Point& cell, int component) const {
    return axes_beyond(p, cell) == 0 ? start_value(layout[p].level, cell, component) : untouched;
  }

  double after_fill(int p, const Point& cell, int component,
                    int first_of_vector = no_vector) const {
    if (!is_ghost(p, cell)) return before(p, cell, component);
    return dense.value(field(component, first_of_vector), layout[p].level, cell)
        .value_or(untouched);
  }

  double after_averaging(int p, const Point& cell, int component) const {
    if (axes_beyond(p, cell) > 0) return untouched;
    DenseLevels::Field averaged = field(component);
    averaged.averages_covered = true;
    return dense.value(averaged, layout[p].level, cell).value_or(untouched);
  }

  static constexpr int no_vector = 100;

  Layout layout;
  HaloSpec spec;
  std::vector<int> owners;
  DenseLevels dense;

 private:
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  void make_boxes(Levels levels) {
    levels_ = levels;
    const Box domain = layout.domains()[0];
    fill(domain, 0);
    owners.clear();
    for (int p = 0; p < layout.size(); ++p) owners.push_back(between(0, ranks_ - 1));
    dense = {layout, spec, domain, layout.level_count()};
  }

  // Leaves are cut anywhere, so that some coarse cells lie over several boxes, or over a hole.
  void fill(const Box& box, int level) {
    const int axis = between(0, dimensions_ - 1);
    const std::int64_t unit =
        levels_ != Levels::leaves && level > 0 ? layout.ratios(level)[axis] : 1;
    const auto places = static_cast<int>(box.extent(axis) / unit) - 1;
    const bool is_whole = level == 0 && box == *spec.domain;
    if (places > 0 && between(0, 9) < (box.cells() > 200 || is_whole ? 8 : 5)) {
      Box low = box;
      Box high = box;
      high.lo[axis] += unit * between(1, places);
      low.hi[axis] = high.lo[axis] - 1;
      fill(low, level);
      fill(high, level);
      return;
    }
    if (holes_ == Holes::some && between(0, 11) == 0) return;
    const bool has_children = level + 1 < layout.level_count() && between(0, 1) == 0;
    if (has_children) fill(refined(box, layout.ratios(level + 1)), level + 1);
    if (!has_children || levels_ == Levels::nested) layout.add(box, level);
  }

  std::mt19937 random_;
  Levels levels_ = Levels::one;
  Holes holes_;
  int ranks_;
  int dimensions_;
};

}  // namespace partita::library_test
