// Where each partition's cells lie in a field that has no ghost cells: one arena of aligned blocks
// for each component.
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

class Storage {
 public:
  // An arena starts with a cell that belongs to no box, and so stays 0.
  static constexpr std::int64_t zero_cell = 0;

  // Of a field and its large blocks, in cells: what a warp loads at once. On an H100, a triad that
  // starts halfway between two such bounds is 1.5% slower.
  static constexpr int alignment = 32;

  // Before and after each box, `overrun` rows (in 1-D and 2-D, cells) are spare, and stay 0. The
  // `further` blocks are numbered on from the partitions.
  explicit Storage(const Layout& layout, int overrun = 0, std::vector<Box> further = {})
      : layout_(layout), further_(std::move(further)) {
    std::int64_t spare_after = 0;
    for (int p = 0; p < layout.size() + static_cast<int>(further_.size()); ++p) {
      const std::int64_t cells = box(p).cells();
      const std::int64_t spare = overrun * overrun_unit(box(p), layout.dimensions());
      starts_.push_back(round_up(size_ + std::max(spare_after, spare), cells));
      size_ = starts_.back() + cells;
      spare_after = spare;
    }
    size_ = round_up(size_ + spare_after, size_);
  }

  // An upper bound on size() with no further blocks, which cannot overflow.
  static double estimate(const Layout& layout, int overrun = 0) {
    double size = 2 * alignment;
    for (const Partition& partition : layout.partitions()) {
      const Box& box = partition.box;
      size += box.volume() + alignment_for(box.volume()) +
              2.0 * overrun * static_cast<double>(overrun_unit(box, layout.dimensions()));
    }
    return size;
  }

  const Layout& layout() const { return layout_; }
  std::int64_t size() const { return size_; }

  const Box& box(int block) const {
    return block < layout_.size() ? layout_[block].box : further_[block - layout_.size()];
  }
  std::int64_t first_cell(int block) const { return starts_[block]; }
  StoredBlock block(int number) const { return {box(number), starts_[number], size_}; }

  // Those of the partitions.
  std::vector<StoredBlock> blocks() const {
    std::vector<StoredBlock> all;
    all.reserve(layout_.size());
    for (int p = 0; p < layout_.size(); ++p) all.push_back(block(p));
    return all;
  }

 private:
  // A small block is aligned less strictly, so that padding stays a small share.
  static int alignment_for(double block_cells) {
    constexpr int sector = 4, line = 16;  // of a GPU's memory, in cells
    return block_cells < 128 ? sector : block_cells < 1024 ? line : alignment;
  }

  static std::int64_t overrun_unit(const Box& block, int dimensions) {
    return dimensions == 3 ? block.extent(0) : 1;
  }

  static std::int64_t round_up(std::int64_t offset, std::int64_t block_cells) {
    const int unit = alignment_for(static_cast<double>(block_cells));
    return ceil_div(offset, unit) * unit;
  }

  const Layout& layout_;
  std::vector<Box> further_;
  std::vector<std::int64_t> starts_;
  std::int64_t size_ = zero_cell + 1;
};

}  // namespace partita
