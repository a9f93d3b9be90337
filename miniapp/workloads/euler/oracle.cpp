#include "miniapp/workloads/euler/oracle.hpp"

#include <cmath>
#include <mutex>

#include "miniapp/oracle/interfaces.hpp"

namespace partita::euler {
namespace {

constexpr double gas_index = 1.4;

using Five = std::array<double, components>;
using Field = std::vector<std::vector<double>>;

Five to_conserved(const Five& w) {
  const auto [density, v0, v1, v2, pressure] = w;
  return {density, density * v0, density * v1, density * v2,
          pressure / (gas_index - 1) + density * (v0 * v0 + v1 * v1 + v2 * v2) / 2};
}

Five to_primitive(const Five& u) {
  const auto [density, m0, m1, m2, energy] = u;
  return {density, m0 / density, m1 / density, m2 / density,
          (gas_index - 1) * (energy - (m0 * m0 + m1 * m1 + m2 * m2) / density / 2)};
}

Five start_of(const Point& cell) {
  const auto at = [&](int c) { return seed(cell[0], cell[1], cell[2], c); };
  return to_conserved({at(0), at(1) - 1.5, at(2) - 1.5, at(3) - 1.5, at(4)});
}

double wave_speed(const Five& w, int axis) {
  return std::abs(w[1 + axis]) + std::sqrt(gas_index * w[4] / w[0]);
}

// `side` is +1 for the cell's high face, and -1 for its low one.
Five on_face(const Five* cell, std::int64_t stride, int side) {
  Five w = *cell;
  for (int c = 0; c < components; ++c) {
    const double l = w[c] - cell[-stride][c];
    const double r = cell[stride][c] - w[c];
    if (l * r > 0) w[c] += side * l * r / (l + r);
  }
  return w;
}

Five flux_into(const Five* cell, std::int64_t stride, int axis) {
  const std::array sides{on_face(cell - stride, stride, +1), on_face(cell, stride, -1)};
  const double speed = std::max(wave_speed(sides[0], axis), wave_speed(sides[1], axis));
  Five flux{};
  for (int side = 0; side < 2; ++side) {
    const Five& w = sides[side];
    const Five u = to_conserved(w);
    for (int c = 0; c < components; ++c)
      flux[c] += u[c] * (w[1 + axis] + (1 - 2 * side) * speed) / 2;
    flux[1 + axis] += w[4] / 2;
    flux[4] += w[4] * w[1 + axis] / 2;
  }
  return flux;
}

// What a coarse cell gains through one fine face.
struct Gain {
  std::int64_t partition;
  Point cell;
  Five amount;
};

class DenseEuler {
 public:
  DenseEuler(const Layout& layout, const HaloRules& rules, bool conservative)
      : layout_(layout.whole()),
        dimensions_(layout.dimensions()),
        canvases_(layout, rules),
        widths_(layout_.cell_widths()) {
    if (conservative)
      interfaces_.emplace(layout, canvases_);
    else
      std::fill(widths_.begin(), widths_.end(), std::array<double, 3>{1, 1, 1});
  }

  Field run() const {
    Field state(components, std::vector<double>(canvases_.size()));
    for (int c = 0; c < components; ++c)
      canvases_.start_borrowed(state[c].data(),
                               [c](const Point& cell) { return start_of(cell)[c]; });
    Field midway = state;
    canvases_.for_each_tile([&](const CanvasTile& tile) {
      for_each_point(tile.cells,
                     [&](const Point& cell) { set(state, tile, cell, start_of(cell)); });
    });
    for (std::vector<double>& values : state) canvases_.refresh(values.data());

    for (int step = 0; step < checked_steps; ++step) {
      const double dt = 0.3 / fastest_wave(state);
      take_stage(state, dt, 0, midway);
      take_stage(midway, dt, 0.5, state);
    }
    return state;
  }

 private:
  double width(const CanvasTile& tile, int axis) const {
    return widths_[layout_[tile.partition].level][axis];
  }

  Five get(const Field& field, const CanvasTile& tile, const Point& cell) const {
    Five values;
    for (int c = 0; c < components; ++c)
      values[c] = field[c][canvases_.place(tile.partition, cell)];
    return values;
  }

  void set(Field& field, const CanvasTile& tile, const Point& cell, const Five& values) const {
    for (int c = 0; c < components; ++c)
      field[c][canvases_.place(tile.partition, cell)] = values[c];
  }

  double fastest_wave(const Field& state) const {
    std::mutex guard;
    double fastest = 0;
    canvases_.for_each_tile([&](const CanvasTile& tile) {
      double in_tile = 0;
      for_each_point(tile.cells, [&](const Point& cell) {
        const Five w = to_primitive(get(state, tile, cell));
        for (int axis = 0; axis < dimensions_; ++axis)
          in_tile = std::max(in_tile, wave_speed(w, axis) / width(tile, axis));
      });
      const std::lock_guard lock(guard);
      fastest = std::max(fastest, in_tile);
    });
    return ranks::largest(fastest);
  }

  std::vector<Five> primitives_around(const CanvasTile& tile, const Field& state) const {
    const Box frame = canvases_.frame_of(tile.cells);
    std::vector<Five> cells;
    for_each_point(frame, [&](const Point& cell) {
      cells.push_back(start_of(canvases_.wrapped(tile, cell)));
    });
    std::vector<double> canvas(cells.size());
    for (int c = 0; c < components; ++c) {
      for (std::size_t n = 0; n < cells.size(); ++n) canvas[n] = cells[n][c];
      canvases_.paint(tile, state[c].data(), canvas.data());
      for (std::size_t n = 0; n < cells.size(); ++n) cells[n][c] = canvas[n];
    }
    for (Five& cell : cells) cell = to_primitive(cell);
    return cells;
  }

  // to = kept to + (1 - kept) (from + dt D(from))
  void take_stage(const Field& from, double dt, double kept, Field& to) const {
    std::mutex guard;
    std::vector<std::vector<Gain>> gains(ranks::count());  // by the rank of the coarse cell
    canvases_.for_each_tile([&](const CanvasTile& tile) {
      const auto pass_on = [&](const Interfaces::Cell& coarse, const Five& amount) {
        const std::lock_guard lock(guard);
        gains[coarse.rank].push_back({coarse.partition, coarse.index, amount});
      };
      const std::vector<Five> net = net_flux(tile, from, pass_on);
      const Box frame = canvases_.frame_of(tile.cells);
      for_each_point(tile.cells, [&](const Point& cell) {
        const Five old = get(to, tile, cell);
        Five next = get(from, tile, cell);
        for (int c = 0; c < components; ++c)
          next[c] = kept * old[c] + (1 - kept) * (next[c] + dt * net[offset_in(frame, cell)][c]);
        set(to, tile, cell, next);
      });
    });
    for (const std::vector<Gain>& from_rank : ranks::trade(gains))
      for (const Gain& gain : from_rank)
        for (int c = 0; c < components; ++c)
          to[c][canvases_.place(static_cast<int>(gain.partition), gain.cell)] +=
              (1 - kept) * dt * gain.amount[c];
    for (std::vector<double>& values : to) canvases_.average_down_and_refresh(values.data());
  }

  // On conservative levels a cell takes no flux of its own from finer ones. They pass_on() theirs.
  template <class PassOn>
  std::vector<Five> net_flux(const CanvasTile& tile, const Field& state,
                             const PassOn& pass_on) const {
    const std::vector<Five> w = primitives_around(tile, state);
    const Box frame = canvases_.frame_of(tile.cells);
    const Point strides{1, frame.extent(0), frame.extent(0) * frame.extent(1)};
    const auto around = interfaces_ ? interfaces_->around(tile) : Interfaces::Around();
    std::vector<Five> net(w.size());
    for (int axis = 0; axis < dimensions_; ++axis) {
      Box faces = tile.cells;
      ++faces.hi[axis];
      for_each_point(faces, [&](const Point& above) {
        Point below = above;
        --below[axis];
        Five flux = flux_into(&w[offset_in(frame, above)], strides[axis], axis);
        for (double& value : flux) value /= width(tile, axis);
        for (const auto& [cell, other, sign] :
             {std::tuple(above, below, 1), std::tuple(below, above, -1)}) {
          if (!intersects(tile.cells, {cell, cell}) || around.is_covered(other)) continue;
          for (int c = 0; c < components; ++c) net[offset_in(frame, cell)][c] += sign * flux[c];
          const auto coarse = around.coarser_cell(other);
          if (!coarse || around.is_covered(cell)) continue;
          Five amount = flux;
          for (double& value : amount) value *= -sign * coarse->share;
          pass_on(*coarse, amount);
        }
      });
    }
    return net;
  }

  const Layout& layout_;
  int dimensions_;
  Canvases canvases_;
  std::vector<std::array<double, 3>> widths_;
  std::optional<Interfaces> interfaces_;
};

}  // namespace

Field oracle(const Layout& layout, const HaloRules& rules, bool conservative) {
  return DenseEuler(layout, rules, conservative).run();
}

}  // namespace partita::euler
