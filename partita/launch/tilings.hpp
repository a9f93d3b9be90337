// A tiling divides a piece of work into items, one for each thread.
//
// Every tiling has a constructor from the piece's extents and a grain, the size an item should
// have, which on a GPU is at most the tiling's `depth`. It also has:
//   items()              how many there are
//   visit(item, f)       calls f with the item's cells, unless it has none
//   grid()               the same items as a 3-D range, for MDRangePolicy
//   visit(i, j, k, f)    likewise, for a point of that range
#pragma once

#include <type_traits>

#include "partita/launch/cells.hpp"
#include "partita/launch/extents.hpp"
#include "partita/support/divisor.hpp"

namespace partita::detail {

// The size of the parts when `length` is divided evenly into parts of at most `most`.
inline std::int64_t even_part(std::int64_t length, std::int64_t most) {
  return ceil_div(length, ceil_div(length, most));
}

// Columns are numbered without padding, so that a thin box still fills its warps. A wide box is
// taken in strips, so that a block of threads covers several rows and finds its neighbours in L1.
// It takes the width of a warp, so that a host can test it.
template <int Depth, unsigned ResidentThreads, int Lanes = lanes>
class ColumnTiling {
 public:
  static constexpr unsigned resident_threads = ResidentThreads;
  static constexpr int depth = Depth;

  ColumnTiling() = default;
  ColumnTiling(const Extents& extents, std::int64_t grain)
      : length_(static_cast<int>(extents.i)),
        height_(static_cast<int>(extents.k)),
        width_(length_ >= 4 * Lanes || length_ % Lanes == 0 ? Lanes : length_),
        rows_(extents.j),
        strips_(ceil_div(length_, width_.value())),
        layers_(ceil_div(height_, grain)),
        components_(static_cast<std::int16_t>(extents.components)),
        cells_(static_cast<std::int16_t>(grain)) {}

  std::int64_t items() const {
    return std::int64_t{width_.value()} * strips_.value() * rows_.value() * grid()[2];
  }
  Point grid() const {
    return {length_, rows_.value(), std::int64_t{layers_.value()} * components_};
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint32_t item, const Visit& visit_cells) const {
    const int i_in_strip = width_.split(item);
    const int j = rows_.split(item);
    const int strip = strips_.split(item);
    visit(strip * width_.value() + i_in_strip, j, item, visit_cells);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int i, int j, std::uint32_t layer,
                                         const Visit& visit_cells) const {
    const int k = layers_.split(layer) * cells_;
    const auto component = static_cast<int>(layer);
    if (i < length_ && component < components_)
      visit_cells(Column<Depth>{i, j, k, lesser<int>(cells_, height_ - k), component});
  }

 private:
  int length_ = 0;
  int height_ = 0;
  Divisor width_;
  Divisor rows_;
  Divisor strips_;
  Divisor layers_;
  std::int16_t components_ = 0;
  std::int16_t cells_ = 0;  // in a column
};

// Blocks of whole rows, with planes small enough that a stencil finds the last two in cache.
class BlockTiling {
 public:
  static constexpr unsigned resident_threads = 1024;
  static constexpr int depth = 0;

  BlockTiling() = default;
  BlockTiling(const Extents& extents, std::int64_t grain)
      : BlockTiling(extents, size_for(extents, grain)) {}
  BlockTiling(const Extents& extents, const Point& size) : components_(extents.components) {
    const Point sides{extents.i, extents.j, extents.k};
    for (int axis = 0; axis < 3; ++axis) {
      sides_[axis] = static_cast<int>(sides[axis]);
      size_[axis] = static_cast<int>(std::min(size[axis], sides[axis]));
      counts_[axis] = static_cast<int>(ceil_div(sides[axis], size[axis]));
    }
  }

  std::int64_t items() const { return box_of_size(grid()).cells(); }
  Point grid() const { return {counts_[0], counts_[1], std::int64_t{counts_[2]} * components_}; }

  // Consecutive items are stacked along k, so a thread marches on where it left off.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int item, const Visit& visit_cells) const {
    // Most boxes of an AMR mesh are one item, and their divisions would cost more than a face.
    if (item == 0) return visit_cells(Block{{}, {size_[0], size_[1], size_[2]}, 0});
    const int layers = counts_[2] * components_;
    const int stack = item / layers;
    visit(stack % counts_[0], stack / counts_[0], item % layers, visit_cells);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int i, int j, int layer, const Visit& visit_cells) const {
    Block block{
        {i * size_[0], j * size_[1], layer % counts_[2] * size_[2]}, {}, layer / counts_[2]};
    for (int axis = 0; axis < 3; ++axis)
      block.end[axis] = lesser(block.lo[axis] + size_[axis], sides_[axis]);
    if (j < counts_[1]) visit_cells(block);
  }

 private:
  static Point size_for(const Extents& extents, std::int64_t grain) {
    constexpr std::int64_t plane_cells = 8192;
    const std::int64_t plane = extents.k > 1 ? std::min(grain, plane_cells) : grain;
    const std::int64_t length = even_part(extents.i, plane);
    const std::int64_t rows = even_part(extents.j, ceil_div(plane, length));
    return {length, rows, even_part(extents.k, ceil_div(grain, length * rows))};
  }

  int sides_[3]{};
  int size_[3]{};
  int counts_[3]{};
  int components_ = 0;
};

// The fewest threads that a GPU's RangePolicy may have in a block.
template <class Tiling>
constexpr int least_range_block = 0;

// `Depth` is the most cells for a GPU thread.
template <int Depth, unsigned ResidentThreads = 1536>
using BoxTiling = std::conditional_t<on_gpu, ColumnTiling<Depth, ResidentThreads>, BlockTiling>;

// The cells in a host's item: enough items to keep every thread busy, but none too small to be
// worth sharing out.
inline std::int64_t host_grain(std::int64_t cells, std::int64_t threads, int items_per_thread,
                               std::int64_t least = 1 << 9, std::int64_t most = 1 << 16) {
  const auto rounds = std::max<std::int64_t>(items_per_thread, ceil_div(cells, most * threads));
  return std::min(most, std::max(ceil_div(cells, rounds * threads), least));
}

}  // namespace partita::detail
