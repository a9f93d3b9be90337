#include "miniapp/oracle/canvases.hpp"

#include <cmath>
#include <limits>

#include "miniapp/backend/host_loops.hpp"

namespace partita {

Canvases::Canvases(const Layout& own, const HaloRules& rules)
    : layout_(own.whole()),
      rules_(rules),
      index_(layout_),
      domains_(layout_.domains()),
      field_(own) {
  const std::array<Point, 3> tile_sizes{{{65536, 1, 1}, {256, 256, 1}, {64, 32, 32}}};
  for (int p = 0; p < own.size(); ++p)
    for (const Box& cells : chop(own[p].box, tile_sizes[own.dimensions() - 1]))
      tiles_.push_back({own.number_in_whole(p), cells});
  if (own.share() != nullptr)
    for (const CanvasTile& tile : tiles_) borrow_for(tile);
  field_.settle();
}

void Canvases::for_each_tile(const std::function<void(const CanvasTile&)>& visit) const {
  on_all_cores("partita::oracle", static_cast<int>(tiles_.size()),
               [&](int tile) { visit(tiles_[tile]); });
}

Point Canvases::wrapped(const CanvasTile& tile, Point cell) const {
  const Box& domain = domains_[layout_[tile.partition].level];
  for (int axis = 0; axis < layout_.dimensions(); ++axis)
    if (rules_.periodic[axis])
      cell[axis] -=
          floor_div(cell[axis] - domain.lo[axis], domain.extent(axis)) * domain.extent(axis);
  return cell;
}

void Canvases::average_down_and_refresh(double* values) const {
  refresh(values);
  for (int level = layout_.level_count() - 2; level >= 0 && rules_.coupled; --level) {
    for_each_tile([&](const CanvasTile& tile) {
      if (layout_[tile.partition].level == level) average_down(tile, values);
    });
    refresh(values);
  }
}

void Canvases::borrow_for(const CanvasTile& tile) {
  const auto borrow = [&](const Stroke& stroke) {
    field_.borrow(stroke.source,
                  intersection(stroke.read_for(stroke.cells), layout_[stroke.source].box));
  };
  for (const Stroke& stroke : strokes_on(frame_of(tile.cells), layout_[tile.partition].level)) {
    borrow(stroke);
    if (has_slopes(stroke))
      for (const Stroke& coarse : strokes_on(parents_of(stroke), layout_[stroke.source].level))
        borrow(coarse);
  }
  const int finer = layout_[tile.partition].level + 1;
  if (!rules_.coupled || finer == layout_.level_count()) return;
  const Box children = refined(tile.cells, layout_.ratios(finer));
  for (const int fine : index_.meeting(finer, children))
    field_.borrow(fine, intersection(children, layout_[fine].box));
}

// If levels are coupled, each paints over the coarser ones, and finer ones fill the gaps.
void Canvases::add_strokes(const Box& region, int own, const Box& frame,
                           std::vector<Stroke>& strokes) const {
  const bool coupled = rules_.coupled;
  const int finest = coupled ? layout_.level_count() - 1 : own;
  std::vector<Box> gaps(own < finest ? 1 : 0, region);
  for (int level = coupled ? 0 : own; level <= own; ++level) {
    const Point ratios = layout_.ratios_between(level, own);
    for (const int source : index_.meeting(level, coarsened(region, ratios))) {
      strokes.push_back(
          {source, intersection(region, refined(layout_[source].box, ratios)), frame, ratios});
      subtract(gaps, strokes.back().cells);
    }
  }
  for (int level = own + 1; level <= finest; ++level) {
    const Point ratios = layout_.ratios_between(own, level);
    for (const Box& gap : std::vector(gaps)) {
      for (const int source : index_.meeting(level, refined(gap, ratios))) {
        strokes.push_back({source, intersection(gap, coarsened(layout_[source].box, ratios)), frame,
                           same_level, ratios});
        subtract(gaps, strokes.back().cells);
      }
    }
  }
}

std::vector<Canvases::Stroke> Canvases::strokes_on(const Box& frame, int level) const {
  const Box& domain = domains_[level];
  Point periods{};  // that the frame may reach beyond the domain
  for (int axis = 0; axis < layout_.dimensions(); ++axis)
    if (rules_.periodic[axis]) periods[axis] = ceil_div(rules_.widest(), domain.extent(axis));
  std::vector<Stroke> strokes;
  for_each_point(grown({}, periods), [&](const Point& image) {
    const Box moved = shifted(frame, product(image, domain.extents()));
    const Box seen = image == Point{} ? frame : intersection(moved, domain);
    if (!seen.empty()) add_strokes(seen, level, moved, strokes);
  });
  return strokes;
}

double Canvases::mean_over(const Box& cells, int partition, const double* values) const {
  double sum = 0;
  for_each_point(cells, [&](const Point& cell) { sum += values[field_.place(partition, cell)]; });
  return sum / cells.volume();
}

bool Canvases::has_slopes(const Stroke& stroke) const {
  return rules_.prolongation != Prolongation::constant && stroke.coarser != same_level;
}

Box Canvases::parents_of(const Stroke& stroke) const {
  return grown(coarsened(stroke.cells, stroke.coarser), 1, layout_.dimensions());
}

void Canvases::paint(const CanvasTile& tile, const double* values, double* canvas) const {
  for (const Stroke& stroke : strokes_on(frame_of(tile.cells), layout_[tile.partition].level)) {
    if (has_slopes(stroke))
      paint_with_slopes(stroke, values, canvas);
    else
      paint_plainly(stroke, values, canvas);
  }
}

void Canvases::paint_plainly(const Stroke& stroke, const double* values, double* canvas) const {
  const Box& source = layout_[stroke.source].box;
  const bool is_copy = stroke.coarser == same_level && stroke.finer == same_level;
  for_each_point(stroke.cells, [&](const Point& cell) {
    canvas[offset_in(stroke.frame, cell)] =
        is_copy
            ? values[field_.place(stroke.source, cell)]
            : mean_over(intersection(stroke.read_for({cell, cell}), source), stroke.source, values);
  });
}

// A neighbour that has no value is not a number here, and so gives no slope.
void Canvases::paint_with_slopes(const Stroke& stroke, const double* values, double* canvas) const {
  const Box frame = parents_of(stroke);
  std::vector<double> coarse(frame.cells(), std::numeric_limits<double>::quiet_NaN());
  for (const Stroke& each : strokes_on(frame, layout_[stroke.source].level))
    paint_plainly(each, values, coarse.data());
  const Point strides{1, frame.extent(0), frame.extent(0) * frame.extent(1)};
  for_each_point(stroke.cells, [&](const Point& cell) {
    const Point parent = coarsened({cell, cell}, stroke.coarser).lo;
    const double* const centre = &coarse[offset_in(frame, parent)];
    double value = *centre;
    for (int axis = 0; axis < layout_.dimensions(); ++axis) {
      const double left = *centre - centre[-strides[axis]];
      const double right = centre[strides[axis]] - *centre;
      const auto child = static_cast<double>(cell[axis] - parent[axis] * stroke.coarser[axis]);
      if (left * right > 0)
        value += (std::abs(left) < std::abs(right) ? left : right) *
                 ((child + 0.5) / static_cast<double>(stroke.coarser[axis]) - 0.5);
    }
    canvas[offset_in(stroke.frame, cell)] = value;
  });
}

void Canvases::average_down(const CanvasTile& tile, double* values) const {
  const int fine_level = layout_[tile.partition].level + 1;
  const Point ratios = layout_.ratios(fine_level);
  for (const int fine : index_.meeting(fine_level, refined(tile.cells, ratios))) {
    for_each_point(intersection(tile.cells, coarsened(layout_[fine].box, ratios)),
                   [&](const Point& cell) {
                     values[field_.place(tile.partition, cell)] =
                         mean_over(refined({cell, cell}, ratios), fine, values);
                   });
  }
}

}  // namespace partita
