#include "miniapp/workloads/stencil/oracle.hpp"

#include "miniapp/oracle/canvases.hpp"

namespace partita {
namespace {

class DenseStencil {
 public:
  DenseStencil(const Layout& own, const StencilOptions& options)
      : layout_(own.whole()),
        options_(options),
        canvases_(own, options.halo.rules),
        spare_(size()) {
    for (int p = 0; p < own.size() && options.halo.rules.corners; ++p) {
      first_ghosts_[own.number_in_whole(p)] = ghost_count_;
      ghost_count_ += canvases_.frame_of(own[p].box).cells() - own[p].box.cells();
    }
  }

  std::int64_t size() const { return canvases_.size(); }
  std::int64_t ghost_count() const { return ghost_count_; }

  void run(int component, double* result, double* ghosts) {
    static_assert(checked_stencil_steps % 2 == 1, "the last step must write the result");
    double* from = spare_.data();
    double* to = result;
    canvases_.for_each_tile([&](const CanvasTile& tile) {
      for_each_point(tile.cells, [&](const Point& cell) {
        from[canvases_.place(tile.partition, cell)] = seed(cell[0], cell[1], cell[2], component);
      });
    });
    for (double* values : {from, to})
      canvases_.start_borrowed(values, [&](const Point& at) { return seed_at(at, component); });
    for (int step = 0; step < checked_stencil_steps; ++step, std::swap(from, to)) {
      canvases_.for_each_tile([&](const CanvasTile& tile) {
        std::vector<double> canvas(canvases_.frame_of(tile.cells).cells());
        canvases_.paint(tile, from, canvas.data());
        if (options_.halo.rules.corners && step + 1 == checked_stencil_steps)
          keep_ghosts(tile, canvas, ghosts);
        update(tile, canvas, to);
      });
      canvases_.average_down_and_refresh(to);
    }
  }

 private:
  // A ghost cell belongs to the tile that holds the box's nearest cell.
  void keep_ghosts(const CanvasTile& tile, const std::vector<double>& canvas,
                   double* ghosts) const {
    const Box& box = layout_[tile.partition].box;
    const Box frame = canvases_.frame_of(tile.cells);
    Box nearest = tile.cells;
    for (int axis = 0; axis < 3; ++axis) {
      if (nearest.lo[axis] == box.lo[axis]) nearest.lo[axis] = frame.lo[axis];
      if (nearest.hi[axis] == box.hi[axis]) nearest.hi[axis] = frame.hi[axis];
    }
    ghosts += first_ghosts_.at(tile.partition);
    for (const Box& part : ghost_shell(box, options_.radius(), layout_.dimensions())) {
      for_each_point(intersection(part, nearest), [&](const Point& cell) {
        ghosts[offset_in(part, cell)] = canvas[offset_in(frame, cell)];
      });
      ghosts += part.cells();
    }
  }

  void update(const CanvasTile& tile, const std::vector<double>& canvas, double* to) const {
    const int radius = options_.radius();
    const int dimensions = layout_.dimensions();
    const Box frame = canvases_.frame_of(tile.cells);
    const Point strides{1, frame.extent(0), frame.extent(0) * frame.extent(1)};
    for_each_point(tile.cells, [&](const Point& cell) {
      const double* u = &canvas[offset_in(frame, cell)];
      double sum = 0;
      for (int axis = 0; axis < dimensions; ++axis)
        for (int distance = 1; distance <= radius; ++distance)
          sum += u[-distance * strides[axis]] + u[distance * strides[axis]];
      double value = *u + (sum - 2 * dimensions * radius * *u) / (8 * radius);
      for (int pass = 0; pass < options_.multiply_adds; ++pass) value = relax(value);
      to[canvases_.place(tile.partition, cell)] = value;
    });
  }

  const Layout& layout_;
  const StencilOptions& options_;
  Canvases canvases_;
  std::vector<double> spare_;
  std::map<int, std::int64_t> first_ghosts_;  // by partition
  std::int64_t ghost_count_ = 0;
};

}  // namespace

std::vector<Box> ghost_shell(const Box& box, int width, int dimensions) {
  std::vector<Box> shell{grown(box, width, dimensions)};
  subtract(shell, box);
  return shell;
}

ExpectedStencil expected_stencil(const Layout& layout, const StencilOptions& options) {
  DenseStencil stencil(layout, options);
  ExpectedStencil result;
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
