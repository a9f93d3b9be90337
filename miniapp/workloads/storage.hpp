// Where each partition's cells lie in a field: one arena of aligned blocks, i running fastest.
#pragma once

#include "partitions/layout.hpp"

namespace partita {

class Storage {
 public:
  // Each block holds its box and `ghosts` layers of cells around it, as AMReX's do.
  Storage(const Layout& layout, int ghosts) : layout_(layout), ghosts_(ghosts) {
    for (int p = 0; p < layout.size(); ++p) {
      const std::int64_t cells = block(p).cells();
      starts_.push_back(round_up(size_, cells));
      size_ = starts_.back() + cells;
    }
    size_ = round_up(size_, size_);
  }

  // An upper bound on size() that cannot overflow.
  static double estimate(const Layout& layout, int ghosts) {
    double size = 0;
    for (const Partition& partition : layout.partitions()) {
      const double cells = grown(partition.box, ghosts, layout.dimensions()).volume();
      size += cells + (cells < large_block ? sector : line);
    }
    return size;
  }

  const Layout& layout() const { return layout_; }
  std::int64_t size() const { return size_; }
  Box block(int partition) const {
    return grown(layout_[partition].box, ghosts_, layout_.dimensions());
  }
  std::int64_t offset(int partition, const Point& cell) const {
    return starts_[partition] + offset_in(block(partition), cell);
  }
  std::int64_t first_cell(int partition) const {
    return offset(partition, layout_[partition].box.lo);
  }

  // The distance between neighbours along each axis; 0 along an axis that the layout lacks.
  Point strides(int partition) const {
    const Point sides = block(partition).extents();
    const int dimensions = layout_.dimensions();
    return {1, dimensions > 1 ? sides[0] : 0, dimensions > 2 ? sides[0] * sides[1] : 0};
  }

 private:
  // In cells. A small block is aligned less strictly, so that padding stays a small share.
  static constexpr int line = 16;
  static constexpr int sector = 4;
  static constexpr int large_block = 128;

  static std::int64_t round_up(std::int64_t offset, std::int64_t block_cells) {
    const int alignment = block_cells < large_block ? sector : line;
    return ceil_div(offset, alignment) * alignment;
  }

  const Layout& layout_;
  int ghosts_;
  std::vector<std::int64_t> starts_;
  std::int64_t size_ = 0;
};

}  // namespace partita
