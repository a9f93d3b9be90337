#include "miniapp/workloads/stencil/reference.hpp"

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/workloads/seed.hpp"
#include "partitions/box_index.hpp"

namespace partita {
namespace {

// Works tile by tile: paints everything around a tile onto a dense canvas, then updates it.
class DenseStencil {
 public:
  DenseStencil(const Layout& layout, const StencilOptions& options)
      : layout_(layout),
        options_(options),
        index_(layout),
        domains_(layout.domains()),
        spare_(layout.cells()) {
    const std::array<Point, 3> tile_sizes{{{65536, 1, 1}, {256, 256, 1}, {64, 32, 32}}};
    std::int64_t start = 0;
    for (int p = 0; p < layout.size(); ++p) {
      starts_.push_back(start);
      start += layout[p].box.cells();
      for (const Box& cells : chop(layout[p].box, tile_sizes[layout.dimensions() - 1]))
        tiles_.push_back({p, cells});
    }
  }

  void run(int component, double* result) {
    static_assert(checked_stencil_steps % 2 == 1, "the last step must write the result");
    double* from = spare_.data();
    double* to = result;
    for_each_tile([&](const Tile& tile) {
      for_each_point(tile.cells, [&](const Point& cell) {
        from[place(tile.partition, cell)] = seed(cell[0], cell[1], cell[2], component);
      });
    });
    for (int step = 0; step < checked_stencil_steps; ++step, std::swap(from, to)) {
      for_each_tile([&](const Tile& tile) { update(tile, from, to); });
      for (int level = layout_.level_count() - 2; level >= 0 && options_.halo.coupled; --level)
        for_each_tile([&](const Tile& tile) {
          if (layout_[tile.partition].level == level) average_down(tile, to);
        });
    }
  }

 private:
  struct Tile {
    int partition;
    Box cells;
  };

  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    host_for("partita::reference stencil", static_cast<int>(tiles_.size()), Dealing::on_demand,
             [&](int tile) { visit(tiles_[tile]); });
  }

  std::int64_t place(int partition, const Point& cell) const {
    return starts_[partition] + offset_in(layout_[partition].box, cell);
  }

  // Paints the cells of `region` that `level` holds, over those of coarser levels if coupled.
  void paint(const Box& region, int level, std::int64_t ratio, const double* values,
             const Box& frame, double* canvas) const {
    if (options_.halo.coupled && level > 0)
      paint(region, level - 1, ratio * layout_.levels()[level].ratio, values, frame, canvas);
    for (const int source : index_.meeting(level, coarsened(region, ratio))) {
      for_each_point(
          intersection(region, refined(layout_[source].box, ratio, layout_.dimensions())),
          [&](const Point& cell) {
            canvas[offset_in(frame, cell)] =
                values[place(source, ratio == 1 ? cell : coarsened({cell, cell}, ratio).lo)];
          });
    }
  }

  void update(const Tile& tile, const double* from, double* to) const {
    const int radius = options_.halo.radius;
    const int dimensions = layout_.dimensions();
    const int level = layout_[tile.partition].level;
    const Box frame = grown(tile.cells, radius, dimensions);
    std::vector<double> canvas(frame.cells());
    paint(frame, level, 1, from, frame, canvas.data());
    for (int axis = 0; axis < dimensions; ++axis) {
      for (int image = -radius; image <= radius && options_.halo.periodic[axis]; ++image) {
        Point shift{};
        shift[axis] = image * domains_[level].extent(axis);
        const Box seen = intersection(shifted(frame, shift), domains_[level]);
        if (image != 0 && !seen.empty())
          paint(seen, level, 1, from, shifted(frame, shift), canvas.data());
      }
    }

    const Point strides{1, frame.extent(0), frame.extent(0) * frame.extent(1)};
    for_each_point(tile.cells, [&](const Point& cell) {
      const double* u = &canvas[offset_in(frame, cell)];
      double sum = 0;
      for (int axis = 0; axis < dimensions; ++axis)
        for (int distance = 1; distance <= radius; ++distance)
          sum += u[-distance * strides[axis]] + u[distance * strides[axis]];
      double value = *u + (sum - 2 * dimensions * radius * *u) / (8 * radius);
      for (int pass = 0; pass < options_.multiply_adds; ++pass) value = relax(value);
      to[place(tile.partition, cell)] = value;
    });
  }

  void average_down(const Tile& tile, double* values) const {
    const int fine_level = layout_[tile.partition].level + 1;
    const int ratio = layout_.levels()[fine_level].ratio;
    const int dimensions = layout_.dimensions();
    for (const int fine : index_.meeting(fine_level, refined(tile.cells, ratio, dimensions))) {
      for_each_point(
          intersection(tile.cells, coarsened(layout_[fine].box, ratio)), [&](const Point& cell) {
            const Box children = refined({cell, cell}, ratio, dimensions);
            double sum = 0;
            for_each_point(children,
                           [&](const Point& child) { sum += values[place(fine, child)]; });
            values[place(tile.partition, cell)] = sum / static_cast<double>(children.cells());
          });
    }
  }

  const Layout& layout_;
  const StencilOptions& options_;
  BoxIndex index_;
  std::vector<Box> domains_;
  std::vector<double> spare_;
  std::vector<std::int64_t> starts_;
  std::vector<Tile> tiles_;
};

}  // namespace

std::vector<double> reference_stencil(const Layout& layout, const StencilOptions& options) {
  std::vector<double> result(layout.cells() * options.components);
  DenseStencil stencil(layout, options);
  for (int c = 0; c < options.components; ++c) stencil.run(c, result.data() + c * layout.cells());
  return result;
}

}  // namespace partita
