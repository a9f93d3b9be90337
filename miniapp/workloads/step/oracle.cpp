#include "miniapp/workloads/step/oracle.hpp"

#include <limits>

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/oracle/canvases.hpp"

namespace partita::step {
namespace {

double joined(Reduction reduction, double a, double b) {
  return reduction == Reduction::sum   ? a + b
         : reduction == Reduction::min ? std::min(a, b)
                                       : std::max(a, b);
}

double identity_of(Reduction reduction) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return reduction == Reduction::sum ? 0 : reduction == Reduction::min ? infinity : -infinity;
}

class PlainStep {
 public:
  PlainStep(const Layout& layout, const Description& step)
      : layout_(layout),
        step_(step),
        canvases_(layout, step.halo.rules),
        boxes_(layout.size()),
        values_(step.values.size(), 1) {
    for_each(layout.size(), [&](int b) {
      for (int c = 0; c < step.components(); ++c)
        for_each_point(frame(b), [&](const Point& index) {
          const Point cell = canvases_.wrapped(whole_box(b), index);
          boxes_[b].push_back(seed(cell[0], cell[1], cell[2], c));
        });
    });
  }

  Expected run() && {
    for (int n = 0; n < checked_steps; ++n) {
      for (const Operation& operation : step_.operations) {
        for (const int field : operation.exchanged)
          for (int c = 0; c < step_.fields[field].count; ++c)
            exchange(step_.fields[field].first + c, operation.corners);
        if (!operation.is_exchange()) run_kernel(operation);
      }
    }
    Expected expected{{}, values_};
    for (int c = 0; c < step_.components(); ++c) expected.cells.push_back(own_cells(c));
    return expected;
  }

 private:
  static void for_each(int count, const HostWork& work) {
    on_all_cores("partita::oracle", count, work);
  }

  CanvasTile whole_box(int b) const { return {layout_.number_in_whole(b), layout_[b].box}; }
  Box frame(int b) const { return canvases_.frame_of(layout_[b].box); }

  std::vector<double> own_cells(int c) const {
    std::vector<double> values(canvases_.size());
    for_each(layout_.size(), [&](int b) {
      const Box all = frame(b);
      for_each_point(layout_[b].box, [&](const Point& cell) {
        values[canvases_.place(layout_.number_in_whole(b), cell)] =
            boxes_[b][c * all.cells() + offset_in(all, cell)];
      });
    });
    return values;
  }

  void exchange(int c, bool corners) {
    std::vector<double> values = own_cells(c);
    canvases_.start_borrowed(values.data(), [&](const Point& at) { return seed_at(at, c); });
    canvases_.refresh(values.data());
    for_each(layout_.size(), [&](int b) {
      const Box& box = layout_[b].box;
      const Box all = frame(b);
      double* stored = &boxes_[b][c * all.cells()];
      std::vector<double> canvas(stored, stored + all.cells());
      canvases_.paint(whole_box(b), values.data(), canvas.data());
      for_each_point(all, [&](const Point& cell) {
        int axes_outside = 0;
        for (int axis = 0; axis < 3; ++axis)
          if (cell[axis] < box.lo[axis] || cell[axis] > box.hi[axis]) ++axes_outside;
        if (corners || axes_outside == 1)
          stored[offset_in(all, cell)] = canvas[offset_in(all, cell)];
      });
    });
  }

  void run_kernel(const Operation& kernel) {
    std::vector<std::pair<int, Box>> parts;
    for (int b = 0; b < layout_.size(); ++b) {
      const Box range =
          range_of(kernel.over, layout_[b].box, step_.halo.rules.widest(), layout_.dimensions());
      for (const Box& part : chop(range, {4096, 64, 16})) parts.emplace_back(b, part);
    }
    const Reduction reduction =
        kernel.value_reduced ? step_.values[*kernel.value_reduced].reduction : Reduction::sum;
    std::vector<double> results(parts.size());
    for_each(static_cast<int>(parts.size()), [&](int n) {
      results[n] = run_part(kernel, parts[n].first, parts[n].second, reduction);
    });
    if (!kernel.value_reduced) return;
    const auto join_all = [&](const std::vector<double>& all) {
      double result = identity_of(reduction);
      for (const double one : all) result = joined(reduction, result, one);
      return result;
    };
    const double divisor =
        reduction == Reduction::sum ? step_.indices(layout_.whole(), kernel.over) : 1;
    values_[*kernel.value_reduced] = join_all(ranks::gather(join_all(results))) / divisor;
  }

  double run_part(const Operation& kernel, int b, const Box& part, Reduction reduction) {
    const std::vector<double> weights = step_.weights(kernel);
    double constant = step_.passes(kernel) * pass_increment;
    for (std::size_t n = 0; n < kernel.values_read.size(); ++n)
      constant += weights[kernel.reads.size() + n] * values_[kernel.values_read[n]];

    const Box all = frame(b);
    const auto at = [&](int field, int c, const Point& cell) -> double& {
      return boxes_[b][(step_.fields[field].first + c) * all.cells() + offset_in(all, cell)];
    };
    double result = identity_of(reduction);
    for_each_point(part, [&](const Point& cell) {
      double y = constant;
      for (std::size_t n = 0; n < kernel.reads.size(); ++n) {
        const Read& read = kernel.reads[n];
        const Point from{cell[0] + read.offset[0], cell[1] + read.offset[1],
                         cell[2] + read.offset[2]};
        for (int c = 0; c < step_.fields[read.field].count; ++c)
          y += weights[n] * at(read.field, c, from);
      }
      for (const int field : kernel.writes)
        for (int c = 0; c < step_.fields[field].count; ++c)
          at(field, c, cell) =
              (15 * y + 4 + static_cast<double>(c) / step_.fields[field].count) / 16;
      result = joined(reduction, result, y);
    });
    return result;
  }

  const Layout& layout_;
  const Description& step_;
  Canvases canvases_;
  std::vector<std::vector<double>> boxes_;  // each with its ghost cells, component after component
  std::vector<double> values_;
};

}  // namespace

Expected oracle(const Layout& layout, const Description& step) {
  return PlainStep(layout, step).run();
}

}  // namespace partita::step
