// Where each box's ghost cells come from, and which coarse cells each fine box covers.
#pragma once

#include <optional>

#include "partitions/layout.hpp"

namespace partita {

struct HaloRules {
  int radius = 1;
  std::array<bool, 3> periodic{};
  bool coupled = false;              // whether other levels fill what a box's own level lacks
  bool corners = false;              // whether edges and corners are filled, or only faces
  std::optional<Point> widths = {};  // along each axis, in place of `radius`

  bool wraps() const { return periodic[0] || periodic[1] || periodic[2]; }
};

// A block of ghost cells, all taken from one partition of the same level or a coarser one.
struct GhostRegion {
  Box cells;           // in the indices of the box that needs them
  std::int64_t wrap;   // added along `axis` to cross a periodic boundary
  std::int64_t ratio;  // 1 on the same level; else the largest of ratios()
  int source;
  int axis;             // the first along which they lie beyond the box
  Point other_wraps{};  // along the other axes, for edges and corners
  Point axis_ratios{};  // if they are left at 0, `ratio` holds along every axis

  Point wraps() const { return wrapped({}); }

  // How much coarser the source is along each axis.
  Point ratios() const { return axis_ratios[0] > 0 ? axis_ratios : Point{ratio, ratio, ratio}; }

  Point wrapped(Point cell) const {
    cell[axis] += wrap;
    return {cell[0] + other_wraps[0], cell[1] + other_wraps[1], cell[2] + other_wraps[2]};
  }

  Point source_cell(Point cell) const {
    cell = wrapped(cell);
    return ratio > 1 ? coarsened({cell, cell}, ratios()).lo : cell;
  }

  Box source_cells() const { return {source_cell(cells.lo), source_cell(cells.hi)}; }
};

// Ghost cells that take the mean of their children in one partition of a finer level. A cell that
// lies over several partitions has a run of these to itself.
struct FineGhostRegion {
  Box cells;
  Box children;
  int source;
  int run_length = 1;
  double child_volume = 1;  // in a run; a whole number, so that a mean of equal values is exact

  Box children_of(const Box& some_cells) const {
    return shifted(refined(shifted(some_cells, negated(cells.lo)), ratios_of(children, cells)),
                   children.lo);
  }
};

// Coarse cells that become the mean of their children in one fine box.
struct CoveredRegion {
  Box cells;
  int fine;
};

// A copy of cells that pass between two ranks. Mirrors are numbered on from a share's partitions,
// so a region can name one as its source, and kernels need not know the difference.
struct Mirror {
  Box cells;
  int packed_from;  // the own partition that fills it, if it is sent
};

// Mirrors [first, last), which travel together.
struct Message {
  int rank;
  int first;
  int last;
};

// At most one message each way for each other rank.
struct Exchange {
  std::vector<Message> sent;
  std::vector<Message> received;
};

// Ghost cells that are in no region are 0.
struct HaloPlan {
  std::vector<std::vector<GhostRegion>> ghosts;     // for each partition
  std::vector<std::vector<CoveredRegion>> covered;  // likewise
  std::vector<Mirror> mirrors;

  // Only where other ranks run: first for the ghost cells and then, if levels are coupled, for the
  // covered cells of each level but the finest.
  std::vector<Exchange> exchanges;

  // For each partition. They are empty unless levels are coupled and a coarse box is absent where
  // fine ones are, as on a mesh of leaves.
  std::vector<std::vector<FineGhostRegion>> fine_ghosts = {};

  // For a plan that was put together by hand, and may lack them.
  const std::vector<FineGhostRegion>& fine_ghosts_of(int partition) const {
    static const std::vector<FineGhostRegion> none;
    return fine_ghosts.empty() ? none : fine_ghosts[partition];
  }
};

namespace detail {

// Calls visit(number, mirror) for all that one of the plan's exchanges sends.
template <class Visit>
void for_each_sent_mirror(const HaloPlan& plan, const Exchange& exchange, const Visit& visit) {
  for (const Message& message : exchange.sent)
    for (int number = message.first; number < message.last; ++number)
      visit(number, plan.mirrors[number - plan.ghosts.size()]);
}

}  // namespace detail

}  // namespace partita
