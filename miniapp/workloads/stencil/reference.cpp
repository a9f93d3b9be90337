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
  }

  std::int64_t size() const { return field_.size(); }

  void run(int component, double* result) {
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
      for_each_tile([&](const Tile& tile) { update(tile, from, to); });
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

  // Cells that a source, `ratios` times coarser, gives a canvas; `frame` is where the canvas lies.
  using Stroke =
      std::function<void(int source, const Box& cells, const Point& ratios, const Box& frame)>;

  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    host_for("partita::reference stencil", static_cast<int>(tiles_.size()), Dealing::on_demand,
             [&](int tile) { visit(tiles_[tile]); });
  }

  void borrow_for(const Tile& tile) {
    paint_around(tile,
                 [&](int source, const Box& cells, const Point& ratios, const Box& /*frame*/) {
                   field_.borrow(source, coarsened(cells, ratios));
                 });
    const int finer = layout_[tile.partition].level + 1;
    if (!options_.halo.coupled || finer == layout_.level_count()) return;
    const Box children = refined(tile.cells, layout_.ratios(finer));
    for (const int fine : index_.meeting(finer, children))
      field_.borrow(fine, intersection(children, layout_[fine].box));
  }

  // Paints the cells of `region` that `level` holds, over those of coarser levels if coupled.
  void paint(const Box& region, int level, const Point& ratios, const Box& frame,
             const Stroke& stroke) const {
    if (options_.halo.coupled && level > 0)
      paint(region, level - 1, product(ratios, layout_.ratios(level)), frame, stroke);
    for (const int source : index_.meeting(level, coarsened(region, ratios)))
      stroke(source, intersection(region, refined(layout_[source].box, ratios)), ratios, frame);
  }

  Box frame_of(const Tile& tile) const {
    return grown(tile.cells, options_.halo.radius, layout_.dimensions());
  }

  void paint_around(const Tile& tile, const Stroke& stroke) const {
    const int radius = options_.halo.radius;
    const int level = layout_[tile.partition].level;
    const Box frame = frame_of(tile);
    paint(frame, level, same_level, frame, stroke);
    for (int axis = 0; axis < layout_.dimensions(); ++axis) {
      for (int image = -radius; image <= radius && options_.halo.periodic[axis]; ++image) {
        Point shift{};
        shift[axis] = image * domains_[level].extent(axis);
        const Box seen = intersection(shifted(frame, shift), domains_[level]);
        if (image != 0 && !seen.empty())
          paint(seen, level, same_level, shifted(frame, shift), stroke);
      }
    }
  }

  void update(const Tile& tile, const double* from, double* to) const {
    const int radius = options_.halo.radius;
    const int dimensions = layout_.dimensions();
    const Box frame = frame_of(tile);
    std::vector<double> canvas(frame.cells());
    paint_around(tile, [&](int source, const Box& cells, const Point& ratios, const Box& image) {
      const bool coarser = ratios != same_level;
      for_each_point(cells, [&](const Point& cell) {
        canvas[offset_in(image, cell)] =
            from[field_.place(source, coarser ? coarsened({cell, cell}, ratios).lo : cell)];
      });
    });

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
      for_each_point(
          intersection(tile.cells, coarsened(layout_[fine].box, ratios)), [&](const Point& cell) {
            const Box children = refined({cell, cell}, ratios);
            double sum = 0;
            for_each_point(children,
                           [&](const Point& child) { sum += values[field_.place(fine, child)]; });
            values[field_.place(tile.partition, cell)] =
                sum / static_cast<double>(children.cells());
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
};

}  // namespace

std::vector<double> reference_stencil(const Layout& layout, const StencilOptions& options) {
  DenseStencil stencil(layout, options);
  // Each component's borrowed cells lie where the next component will.
  std::vector<double> result(layout.cells() * (options.components - 1) + stencil.size());
  for (int c = 0; c < options.components; ++c) stencil.run(c, result.data() + c * layout.cells());
  result.resize(layout.cells() * options.components);
  return result;
}

}  // namespace partita
