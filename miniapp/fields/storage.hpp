// Where each box's cells lie in a field's one array.
#pragma once

#include "partitions/layout.hpp"

namespace partita {

// A box of cells in a field, with i running fastest.
struct StoredBlock {
  Box cells;
  std::int64_t start;
  std::int64_t component_stride;

  std::int64_t offset(const Point& cell) const { return start + offset_in(cells, cell); }

  // The distance between neighbours along each axis; 0 along an axis that the layout lacks.
  Point strides(int dimensions) const {
    const Point sides = cells.extents();
    return {1, dimensions > 1 ? sides[0] : 0, dimensions > 2 ? sides[0] * sides[1] : 0};
  }
};

struct Storage {
  // A compact field starts with a cell that belongs to no box, and so stays 0.
  static constexpr std::int64_t zero_cell = 0;

  // Of a field and its large blocks, in cells: what a warp loads at once. On an H100, a triad that
  // starts halfway between two such bounds is 1.5% slower.
  static constexpr int alignment = 32;

  // As an AMR code's arena: frame after frame, each with all its components.
  static Storage in_frames(const Layout& layout, const std::vector<Box>& frames, int components);

  // With no ghost cells, and component after component. Before and after each box, `overrun` rows
  // (in 1-D and 2-D, cells) are spare, and stay 0. The `further` blocks follow those of the boxes.
  static Storage compact(const Layout& layout, int components = 1, int overrun = 0,
                         const std::vector<Box>& further = {});

  // Upper bounds on `size`, which cannot overflow. The second has one component and no further
  // blocks.
  static double estimate_in_frames(const Layout& layout, int ghosts, int components);
  static double estimate_compact(const Layout& layout, int overrun = 0);

  const Layout& layout;
  int components;
  std::vector<StoredBlock> blocks;  // of each box, and then any others
  std::int64_t size;                // in values
};

}  // namespace partita
