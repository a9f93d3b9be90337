// How a plan divides its boxes for a kernel that takes one cell at a time.
#pragma once

#include "partita/launch/int_box.hpp"
#include "partita/launch/tilings.hpp"

namespace partita::detail {

// A GPU thread's cells: `count` of them, evenly spaced along one axis.
struct SpacedCells {
  int first[3];
  int step[3];
  int count;

  template <bool Independent = false, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    // The compiler cannot move a load above a store, so unrolling would only cost registers.
    PARTITA_KEEP_LOOP
    for (int n = 0; n < count; ++n) visit_cell(n, visit);
  }

  template <class Visit, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const Visit& visit, Value& value) const {
    PARTITA_UNROLL_FOUR
    for (int n = 0; n < count; ++n) visit_cell(n, visit, value);
  }

  template <class Visit, class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void visit_cell(int n, const Visit& visit, Value&... value) const {
    visit(first[0] + n * step[0], first[1] + n * step[1], first[2] + n * step[2], value...);
  }
};

// Adjacent threads take adjacent cells of the box as one flat array, so that a thin box still fills
// its warps. Each marches along the last axis that has more than one cell.
class alignas(16) SpacedTiling {
 public:
  // One block, which leaves a kernel all the registers it wants. With no number at all, nvcc saves
  // registers by making a stencil's loads wait for each other.
  static constexpr unsigned resident_threads = 256;

  // Fewer cells do not repay finding the box. With more, the threads that run together cover too
  // much memory to share it in the cache.
  static constexpr int depth = 4;

  SpacedTiling() = default;

  explicit SpacedTiling(const IntBox& box, int warp = lanes)
      : lo_{box.lo[0], box.lo[1], box.lo[2]},
        length_(box.extent[0]),
        rows_(box.extent[1]),
        axis_(box.extent[2] > 1   ? 2
              : box.extent[1] > 1 ? 1
                                  : 0) {
    const int layer = box.cells() / box.extent[axis_];
    step_ = static_cast<int>(std::min<std::int64_t>(ceil_div(warp, layer), box.extent[axis_]));
    spacing_ = Divisor(step_ * layer);
    whole_steps_ = box.cells() / spacing_.value();
    left_over_ = box.cells() % spacing_.value();
    cells_ = static_cast<std::int16_t>(even_part(steps(), depth));
  }

  std::int64_t items() const { return ceil_div(steps(), cells_) * spacing_.value(); }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint32_t item, const Visit& visit_cells) const {
    const int place = spacing_.split(item);
    const int first_step = static_cast<int>(item) * cells_;
    const int count = lesser<int>(cells_, whole_steps_ + (place < left_over_ ? 1 : 0) - first_step);
    if (count <= 0) return;
    std::uint32_t cell = first_step * spacing_.value() + place;
    const int i = length_.split(cell);
    const int j = rows_.split(cell);
    visit_cells(
        SpacedCells{{lo_[0] + i, lo_[1] + j, lo_[2] + static_cast<int>(cell)},
                    {axis_ == 0 ? step_ : 0, axis_ == 1 ? step_ : 0, axis_ == 2 ? step_ : 0},
                    count});
  }

 private:
  std::int64_t steps() const { return whole_steps_ + (left_over_ > 0 ? 1 : 0); }

  int lo_[3]{};
  Divisor length_;
  Divisor rows_;
  Divisor spacing_;  // of a thread's cells in the flat array
  int whole_steps_ = 0;
  int left_over_ = 0;
  int step_ = 0;  // the same along `axis_`
  std::int16_t axis_ = 0;
  std::int16_t cells_ = 1;  // for each thread
};

// A block of 256 threads covers more rows, and finds more of a stencil's neighbours in L1.
template <>
inline constexpr int least_range_block<SpacedTiling> = 256;

// A host's blocks, in the box's own indices.
class PlacedBlockTiling {
 public:
  static constexpr unsigned resident_threads = 256;

  PlacedBlockTiling() = default;
  PlacedBlockTiling(const IntBox& box, const BlockTiling& blocks)
      : box_(box), blocks_(blocks), items_(static_cast<int>(blocks.items())) {}

  std::int64_t items() const { return items_; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int item, const Visit& visit_cells) const {
    Block block{{}, {box_.extent[0], box_.extent[1], box_.extent[2]}, 0};
    if (items_ > 1) blocks_.visit(item, [&](const Block& part) { block = part; });
    for (int axis = 0; axis < 3; ++axis) {
      block.lo[axis] += box_.lo[axis];
      block.end[axis] += box_.lo[axis];
    }
    visit_cells(block);
  }

 private:
  IntBox box_;
  BlockTiling blocks_;
  int items_ = 0;
};

using CellTiling = std::conditional_t<on_gpu, SpacedTiling, PlacedBlockTiling>;

}  // namespace partita::detail
