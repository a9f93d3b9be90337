// One rank's part in an exchange: which cells are filled from which, in the form that kernels read.
//
// Cells lie in blocks. A block is one of the caller's Views, or lies in a buffer: either a mirror,
// which holds cells that pass between two ranks, or a patch, which holds the coarse cells that
// slopes are taken from.
#pragma once

#include "partitions/exchange/images.hpp"

namespace partita::detail {

struct BlockCell {
  int block;  // the View's position in a pack, or ~n for block n of the buffer
  int index[3];
};

// What many regions have in common.
struct RegionShape {
  enum class Kind : std::uint8_t { copy, parents, means, slopes };

  std::array<int, 3> extent;
  std::array<int, 3> ratio;    // between the two levels
  std::array<int, 3> skipped;  // children of the first parent that come before the region
  Kind kind;
  Mirrored mirrored;

  bool operator==(const RegionShape& other) const {
    bool is_equal = kind == other.kind && mirrored == other.mirrored;
    for (int axis = 0; axis < 3; ++axis)
      is_equal = is_equal && extent[axis] == other.extent[axis] &&
                 ratio[axis] == other.ratio[axis] && skipped[axis] == other.skipped[axis];
    return is_equal;
  }
};

// Cells of one block that are filled from one other. `from` and `to` are the lowest cells.
struct alignas(8) Region {
  BlockCell from;
  BlockCell to;
  int shape;
  int first_mask = -1;  // of a patch in which some cells have no value
};

// A cell that takes the mean of cells in several blocks.
struct SplitCell {
  struct Part {
    BlockCell from;
    int extent[3];
    double cell_volume;
  };

  BlockCell to;
  int first_part;
  int end_part;
  double volume;
  Mirrored mirrored;
};

// Those of View b are items[first[b]] up to items[first[b + 1]].
template <class Item>
struct ListByView {
  std::vector<Item> items;
  std::vector<int> first;

  int count(int view) const { return first[view + 1] - first[view]; }
};

// One stage of an exchange. Its regions are filled first, then its split cells, then its slopes.
struct ExchangeStage {
  ListByView<Region> regions;
  ListByView<SplitCell> split_cells;
  ListByView<Region> slopes;

  bool is_empty(int view) const {
    return regions.count(view) + split_cells.count(view) + slopes.count(view) == 0;
  }
  int views() const { return static_cast<int>(regions.first.size()) - 1; }
};

// A stretch of the buffer is one message, or all the patches. It holds component 0 of all its
// blocks, then component 1 of all of them, and so on.
struct BufferStretch {
  int rank;
  std::int64_t cells_before;
  std::int64_t cells;
};

struct BufferBlock {
  std::int64_t cells_before_stretch;
  std::int64_t cells_of_stretch;
  std::int64_t first;  // within a component of the stretch
  int row;
  int plane;
};

// Each stretch's cells are a multiple of this, which aligns every field in it.
constexpr int buffer_alignment = 16;

struct ExchangePlan {
  ExchangeStage pack;    // into the mirrors that are sent; all its regions count as View 0's
  ExchangeStage local;   // what needs no message
  ExchangeStage unpack;  // the rest

  std::vector<RegionShape> shapes;
  std::vector<SplitCell::Part> split_parts;
  std::vector<std::uint8_t> masks;  // whether each cell of some patches has a value

  std::vector<BufferBlock> buffer_blocks;
  std::vector<Box> buffer_block_cells;  // on their levels
  std::vector<BufferStretch> sent;
  std::vector<BufferStretch> received;
  std::int64_t buffer_cells = 0;

  Prolongation prolongation = Prolongation::constant;
  int dimensions = 3;
  bool takes_means = false;
  std::int64_t number = 0;  // which tells its messages from those of a halo's other exchanges

  bool fills_views = true;  // or else a flux register's faces, which all count as View 0's

  bool has_messages() const { return !sent.empty() || !received.empty(); }

  // Whether a region of the local stage gives a View the cells of another as they are.
  bool is_plain_copy(const Region& region) const {
    const RegionShape& shape = shapes[region.shape];
    return shape.kind == RegionShape::Kind::copy && shape.mirrored == 0 && region.to.block >= 0;
  }

  // Calls visit(view, cells) for the cells of Views that wait for a message.
  template <class Visit>
  void for_each_late_region(const Visit& visit) const {
    const auto visit_from = [&](const BlockCell& to, const std::array<int, 3>& extent) {
      if (to.block >= 0)
        visit(to.block, shifted(box_of_size({extent[0], extent[1], extent[2]}),
                                {to.index[0], to.index[1], to.index[2]}));
    };
    for (const auto* regions : {&unpack.regions, &unpack.slopes})
      for (const Region& region : regions->items)
        visit_from(region.to, shapes[region.shape].extent);
    for (const SplitCell& cell : unpack.split_cells.items) visit_from(cell.to, {1, 1, 1});
  }

  // Calls visit(block, count of cells) for what a stage reads for one View, leaving out its slopes.
  template <class Visit>
  void for_each_read(const ExchangeStage& stage, int view, const Visit& visit) const {
    for (int n = stage.regions.first[view]; n < stage.regions.first[view + 1]; ++n) {
      const RegionShape& shape = shapes[stage.regions.items[n].shape];
      double cells = 1;
      for (int axis = 0; axis < 3; ++axis)
        cells *=
            shape.extent[axis] * (shape.kind == RegionShape::Kind::means ? shape.ratio[axis] : 1.0);
      visit(stage.regions.items[n].from.block, cells);
    }
    for (int n = stage.split_cells.first[view]; n < stage.split_cells.first[view + 1]; ++n) {
      const SplitCell& cell = stage.split_cells.items[n];
      for (int part = cell.first_part; part < cell.end_part; ++part)
        visit(split_parts[part].from.block, 1.0);
    }
  }
};

}  // namespace partita::detail
