#include "miniapp/workloads/stencil/reference.hpp"

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/workloads/stencil/borrowing_field.hpp"
#include "partitions/box_index.hpp"

namespace partita {
namespace {

constexpr Point same_level{1, 1, 1};

// Works tile by tile: paints everything around a tile onto a dense canvas, then updates it.
class DenseStencil {
 public:
  DenseStencil(const Layout& own, const StencilOptions& options)
      : layout_(own.whole()),
        options_(options),
        index_(layout_),
        domains_(layout_.domains()),
        field_(own) {
    const std::array<Point, 3> tile_sizes{{{65536, 1, 1}, {256, 256, 1}, {64, 32, 32}}};
    for (int p = 0; p < own.size(); ++p)
      for (const Box& cells : chop(own[p].box, tile_sizes[own.dimensions() - 1]))
        tiles_.push_back({own.number_in_whole(p), cells});
    if (own.share() != nullptr)
      for (const Tile& tile : tiles_) borrow_for(tile);
    field_.settle();
    spare_.resize(field_.size());
    for (int p = 0; p < own.size() && options.halo.corners; ++p) {
      first_ghosts_[own.number_in_whole(p)] = ghost_count_;
      ghost_count_ += frame_of(own[p].box).cells() - own[p].box.cells();
    }
  }

  std::int64_t size() const { return field_.size(); }
  std::int64_t ghost_count() const { return ghost_count_; }

  void run(int component, double* result, double* ghosts) {
    static_assert(checked_stencil_steps % 2 == 1, "the last step must write the result");
    double* from = spare_.data();
    double* to = result;
    for_each_tile([&](const Tile& tile) {
      for_each_point(tile.cells, [&](const Point& cell) {
        from[field_.place(tile.partition, cell)] = seed(cell[0], cell[1], cell[2], component);
      });
    });
    for (double* values : {from, to}) field_.seed_borrowed(component, values);
    for (int step = 0; step < checked_stencil_steps; ++step, std::swap(from, to)) {
      for_each_tile([&](const Tile& tile) {
        const std::vector<double> canvas = canvas_of(tile, from);
        if (options_.halo.corners) keep_ghosts(tile, canvas, ghosts);
        update(tile, canvas, to);
      });
      field_.refresh(to);
      for (int level = layout_.level_count() - 2; level >= 0 && options_.halo.coupled; --level) {
        for_each_tile([&](const Tile& tile) {
          if (layout_[tile.partition].level == level) average_down(tile, to);
        });
        field_.refresh(to);
      }
    }
  }

 private:
  struct Tile {
    int partition;
    Box cells;
  };

  // Cells that one box gives a canvas, which lies at `frame`.
  struct Stroke {
    int source;
    Box cells;
    Box frame;
    Point coarser = same_level;  // how much the source is
    Point finer = same_level;

    Box read_for(const Box& painted) const { return refined(coarsened(painted, coarser), finer); }
  };

  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    host_for("partita::reference stencil", static_cast<int>(tiles_.size()), Dealing::on_demand,
             [&](int tile) { visit(tiles_[tile]); });
  }

  void borrow_for(const Tile& tile) {
    for (const Stroke& stroke : strokes_around(tile))
      field_.borrow(stroke.source,
                    intersection(stroke.read_for(stroke.cells), layout_[stroke.source].box));
    const int finer = layout_[tile.partition].level + 1;
    if (!options_.halo.coupled || finer == layout_.level_count()) return;
    const Box children = refined(tile.cells, layout_.ratios(finer));
    for (const int fine : index_.meeting(finer, children))
      field_.borrow(fine, intersection(children, layout_[fine].box));
  }

  // If levels are coupled, each paints over the coarser ones, and finer ones fill the gaps.
  void add_strokes(const Box& region, int own, const Box& frame,
                   std::vector<Stroke>& strokes) const {
    const bool coupled = options_.halo.coupled;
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
          strokes.push_back({source, intersection(gap, coarsened(layout_[source].box, ratios)),
                             frame, same_level, ratios});
          subtract(gaps, strokes.back().cells);
        }
      }
    }
  }

  Box frame_of(const Box& cells) const {
    return grown(cells, options_.halo.radius, layout_.dimensions());
  }

  std::vector<Stroke> strokes_around(const Tile& tile) const {
    const int level = layout_[tile.partition].level;
    const Box& domain = domains_[level];
    const Box frame = frame_of(tile.cells);
    Point periods{};  // that the frame may reach beyond the domain
    for (int axis = 0; axis < layout_.dimensions(); ++axis)
      if (options_.halo.periodic[axis])
        periods[axis] = ceil_div(options_.halo.radius, domain.extent(axis));
    std::vector<Stroke> strokes;
    for_each_point(grown({}, periods), [&](const Point& image) {
      const Box moved = shifted(frame, product(image, domain.extents()));
      const Box seen = image == Point{} ? frame : intersection(moved, domain);
      if (!seen.empty()) add_strokes(seen, level, moved, strokes);
    });
    return strokes;
  }

  double mean_over(const Box& cells, int partition, const double* values) const {
    double sum = 0;
    for_each_point(cells, [&](const Point& cell) { sum += values[field_.place(partition, cell)]; });
    return sum / cells.volume();
  }

  std::vector<double> canvas_of(const Tile& tile, const double* from) const {
    std::vector<double> canvas(frame_of(tile.cells).cells());
    for (const Stroke& stroke : strokes_around(tile)) {
      const Box& source = layout_[stroke.source].box;
      const bool is_copy = stroke.coarser == same_level && stroke.finer == same_level;
      for_each_point(stroke.cells, [&](const Point& cell) {
        canvas[offset_in(stroke.frame, cell)] =
            is_copy ? from[field_.place(stroke.source, cell)]
                    : mean_over(intersection(stroke.read_for({cell, cell}), source), stroke.source,
                                from);
      });
    }
    return canvas;
  }

  // A ghost cell belongs to the tile that holds the box's nearest cell.
  void keep_ghosts(const Tile& tile, const std::vector<double>& canvas, double* ghosts) const {
    const Box& box = layout_[tile.partition].box;
    const Box frame = frame_of(tile.cells);
    Box nearest = tile.cells;
    for (int axis = 0; axis < 3; ++axis) {
      if (nearest.lo[axis] == box.lo[axis]) nearest.lo[axis] = frame.lo[axis];
      if (nearest.hi[axis] == box.hi[axis]) nearest.hi[axis] = frame.hi[axis];
    }
    ghosts += first_ghosts_.at(tile.partition);
    for (const Box& part : ghost_shell(box, options_.halo.radius, layout_.dimensions())) {
      for_each_point(intersection(part, nearest), [&](const Point& cell) {
        ghosts[offset_in(part, cell)] = canvas[offset_in(frame, cell)];
      });
      ghosts += part.cells();
    }
  }

  void update(const Tile& tile, const std::vector<double>& canvas, double* to) const {
    const int radius = options_.halo.radius;
    const int dimensions = layout_.dimensions();
    const Box frame = frame_of(tile.cells);
    const Point strides{1, frame.extent(0), frame.extent(0) * frame.extent(1)};
    for_each_point(tile.cells, [&](const Point& cell) {
      const double* u = &canvas[offset_in(frame, cell)];
      double sum = 0;
      for (int axis = 0; axis < dimensions; ++axis)
        for (int distance = 1; distance <= radius; ++distance)
          sum += u[-distance * strides[axis]] + u[distance * strides[axis]];
      double value = *u + (sum - 2 * dimensions * radius * *u) / (8 * radius);
      for (int pass = 0; pass < options_.multiply_adds; ++pass) value = relax(value);
      to[field_.place(tile.partition, cell)] = value;
    });
  }

  void average_down(const Tile& tile, double* values) const {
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

  const Layout& layout_;
  const StencilOptions& options_;
  BoxIndex index_;
  std::vector<Box> domains_;
  BorrowingField field_;
  std::vector<double> spare_;
  std::vector<Tile> tiles_;
  std::map<int, std::int64_t> first_ghosts_;  // by partition
  std::int64_t ghost_count_ = 0;
};

}  // namespace

std::vector<Box> ghost_shell(const Box& box, int width, int dimensions) {
  std::vector<Box> shell{grown(box, width, dimensions)};
  subtract(shell, box);
  return shell;
}

ReferenceStencil reference_stencil(const Layout& layout, const StencilOptions& options) {
  DenseStencil stencil(layout, options);
  ReferenceStencil result;
  // Each component's borrowed cells lie where the next component will.
  result.cells.resize(layout.cells() * (options.components - 1) + stencil.size());
  result.ghosts.resize(stencil.ghost_count() * options.components);
  for (int c = 0; c < options.components; ++c)
    stencil.run(c, result.cells.data() + c * layout.cells(),
                result.ghosts.data() + c * stencil.ghost_count());
  result.cells.resize(layout.cells() * options.components);
  return result;
}

}  // namespace partita
