// What the oracles of all workloads share. Instead of exchanging ghost cells, they paint what
// lies around a tile onto a dense canvas, with neither the halo plan nor the library.
#pragma once

#include <functional>

#include "miniapp/fields/seed.hpp"
#include "miniapp/oracle/borrowing_field.hpp"
#include "partitions/box_index.hpp"
#include "partitions/halo_rules.hpp"

namespace partita {

struct CanvasTile {
  int partition;  // numbered as in the whole layout
  Box cells;
};

// Here `values` is one component of a field, of size() cells, each at its place().
class Canvases {
 public:
  Canvases(const Layout& own, const HaloRules& rules);

  std::int64_t size() const { return field_.size(); }  // the own cells come first
  std::int64_t place(int partition, const Point& cell) const {
    return field_.place(partition, cell);
  }

  // On all the host's threads. The tiles cover this rank's boxes.
  void for_each_tile(const std::function<void(const CanvasTile&)>& visit) const;

  // The cells of a tile's canvas.
  Box frame_of(const Box& cells) const {
    return grown(cells, rules_.widest(), layout_.dimensions());
  }

  // The cell of the domain that this one stands for.
  Point wrapped(const CanvasTile& tile, Point cell) const;

  // Leaves the cells that no box covers as they are. Any slopes are those of minmod. The tile may
  // be a whole box.
  void paint(const CanvasTile& tile, const double* values, double* canvas) const;

  const BoxIndex& index() const { return index_; }

  // The cells of ranks that do not run keep these values.
  template <class ValueOf>
  void start_borrowed(double* values, const ValueOf& value_of) const {
    field_.start_borrowed(values, value_of);
  }

  // All ranks call one of these after they have changed their own cells.
  void refresh(double* values) const { field_.refresh(values); }
  void average_down_and_refresh(double* values) const;  // averages only if levels are coupled

 private:
  static constexpr Point same_level{1, 1, 1};

  // Cells that one box gives a canvas, which lies at `frame`.
  struct Stroke {
    int source;
    Box cells;
    Box frame;
    Point coarser = same_level;  // how much the source is
    Point finer = same_level;

    Box read_for(const Box& painted) const { return refined(coarsened(painted, coarser), finer); }
  };

  void borrow_for(const CanvasTile& tile);
  void add_strokes(const Box& region, int own, const Box& frame,
                   std::vector<Stroke>& strokes) const;
  std::vector<Stroke> strokes_on(const Box& frame, int level) const;
  void paint_plainly(const Stroke& stroke, const double* values, double* canvas) const;
  void paint_with_slopes(const Stroke& stroke, const double* values, double* canvas) const;
  bool has_slopes(const Stroke& stroke) const;
  Box parents_of(const Stroke& stroke) const;
  double mean_over(const Box& cells, int partition, const double* values) const;
  void average_down(const CanvasTile& tile, double* values) const;

  const Layout& layout_;
  HaloRules rules_;
  BoxIndex index_;
  std::vector<Box> domains_;
  BorrowingField field_;
  std::vector<CanvasTile> tiles_;
};

}  // namespace partita
