// Where each box's ghost cells come from, and which coarse cells each fine box covers.
#pragma once

#include <optional>

#include "partitions/halo_rules.hpp"
#include "partitions/layout.hpp"

namespace partita {

// A block of ghost cells, all taken from one partition of the same level or a coarser one.
struct GhostRegion {
  Box cells;     // in the indices of the box that needs them
  Point wraps;   // added to cross a periodic boundary
  Point ratios;  // how much coarser the source is
  int source;
  int axis;  // the first along which they lie beyond the box

  bool is_coarser() const { return ratios[0] > 1 || ratios[1] > 1 || ratios[2] > 1; }

  Point wrapped(const Point& cell) const { return shifted({cell, cell}, wraps).lo; }

  Point source_cell(Point cell) const {
    cell = wrapped(cell);
    return is_coarser() ? coarsened({cell, cell}, ratios).lo : cell;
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
