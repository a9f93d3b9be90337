// Where each partition's cells lie in a field: one arena of aligned blocks, i running fastest.
#pragma once

#include "miniapp/backend/machine.hpp"
#include "partitions/halo_plan.hpp"

namespace partita {

class Storage {
 public:
  // An arena starts with a cell that belongs to no box, and so stays 0.
  static constexpr std::int64_t zero_cell = 0;

  // Of a field and its large blocks, in cells: what a warp loads at once. On an H100, a triad that
  // starts halfway between two such bounds is 1.5% slower.
  static constexpr int alignment = 32;

  // The cells that a GPU's memory writes at once.
  static constexpr int sector = 4;

  // Each block holds its box and `ghosts` layers of cells around it, as AMReX's do. The box's first
  // own cell is aligned. Mirrors follow with no gaps, so that a message is one stretch of a field.
  // Before and after each block, `overrun` rows (in 1-D and 2-D, cells) are spare, and stay 0.
  Storage(const Layout& layout, int ghosts, std::vector<Mirror> mirrors = {}, int overrun = 0)
      : layout_(layout), ghosts_(ghosts), mirrors_(std::move(mirrors)) {
    std::int64_t spare_after = 0;
    for (int p = 0; p < layout.size(); ++p) {
      const std::int64_t cells = block(p).cells();
      const std::int64_t lead = offset_in(block(p), layout[p].box.lo);
      const std::int64_t spare = overrun * overrun_unit(block(p), layout.dimensions());
      starts_.push_back(round_up(size_ + std::max(spare_after, spare) + lead, cells) - lead);
      size_ = starts_.back() + cells;
      spare_after = spare;
    }
    size_ += spare_after;
    for (const Mirror& mirror : mirrors_) {
      starts_.push_back(size_);
      size_ += mirror.cells.cells();
    }
    size_ = round_up(size_, size_);
  }

  // A GPU is slow to write part of a sector, so its long rows are padded to start on one.
  static Box block_of(const Box& box, int ghosts, int dimensions) {
    Box block = grown(box, ghosts, dimensions);
    if (ghosts > 0 && block.extent(0) >= line && build().gpu)
      block.hi[0] = block.lo[0] + ceil_div(block.extent(0), sector) * sector - 1;
    return block;
  }

  // Whether, with one layer of ghosts, each row fills its sectors and one more lies between rows.
  static bool has_whole_rows(const Box& box, int dimensions) {
    return box.extent(0) % sector == 0 &&
           block_of(box, 1, dimensions).extent(0) == box.extent(0) + sector;
  }

  // An upper bound on size() that cannot overflow.
  static double estimate(const Layout& layout, int ghosts, int overrun = 0) {
    double size = 2 * alignment;
    for (const Partition& partition : layout.partitions()) {
      const Box block = block_of(partition.box, ghosts, layout.dimensions());
      size += block.volume() + alignment_for(block.volume()) +
              2.0 * overrun * static_cast<double>(overrun_unit(block, layout.dimensions()));
    }
    return size;
  }

  const Layout& layout() const { return layout_; }
  std::int64_t size() const { return size_; }
  int block_count() const { return static_cast<int>(starts_.size()); }

  // Here and below, a partition may be a mirror.
  const Box& box(int partition) const {
    return partition < layout_.size() ? layout_[partition].box
                                      : mirrors_[partition - layout_.size()].cells;
  }
  Box block(int partition) const {
    return block_of(box(partition), partition < layout_.size() ? ghosts_ : 0, layout_.dimensions());
  }
  std::int64_t offset(int partition, const Point& cell) const {
    return starts_[partition] + offset_in(block(partition), cell);
  }
  std::int64_t first_cell(int partition) const { return offset(partition, box(partition).lo); }

  // The distance between neighbours along each axis; 0 along an axis that the layout lacks.
  Point strides(int partition) const {
    const Point sides = block(partition).extents();
    const int dimensions = layout_.dimensions();
    return {1, dimensions > 1 ? sides[0] : 0, dimensions > 2 ? sides[0] * sides[1] : 0};
  }

 private:
  static constexpr int line = 16;  // in cells

  // A small block is aligned less strictly, so that padding stays a small share.
  static int alignment_for(double block_cells) {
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
  int ghosts_;
  std::vector<Mirror> mirrors_;
  std::vector<std::int64_t> starts_;
  std::int64_t size_ = zero_cell + 1;
};

}  // namespace partita
