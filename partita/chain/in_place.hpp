// A host's way to run a chain that only gathers one field for its last kernel. Copying a box to a
// ring would cost as much as a light kernel does. So a thread fills the box's ghost cells just
// before it needs them, while they stay in cache, and the temporary is the View itself.
#pragma once

#include "partita/chain/tables.hpp"
#include "partita/halo/state.hpp"
#include "partita/launch/cell_kernel.hpp"

namespace partita::detail {

// Prefetches two Views that the next boxes will read and write, a little with each row of this box.
class ComingViews {
 public:
  ComingViews() = default;

  ComingViews(const void* read, const void* written, std::int64_t bytes, std::int64_t rows)
      : read_(static_cast<const std::byte*>(read)),
        written_(static_cast<const std::byte*>(written)),
        bytes_(bytes <= most_bytes ? bytes : 0),
        pace_(ceil_div(bytes, rows)) {}

  void advance() {
    wanted_ = std::min(wanted_ + pace_, bytes_);
    for (; asked_ < wanted_; asked_ += host_line_bytes) {
      host_prefetch(read_ + asked_);
      host_prefetch(written_ + asked_);
    }
  }

 private:
  static constexpr std::int64_t most_bytes = 1 << 20;  // more would not wait in cache

  const std::byte* read_ = nullptr;
  const std::byte* written_ = nullptr;
  std::int64_t bytes_ = 0;
  std::int64_t pace_ = 0;
  std::int64_t wanted_ = 0;
  std::int64_t asked_ = 0;
};

template <class Chain>
struct InPlace {
  const Chain& chain;
  const TileTables& tiled;
  const PackRecord* output;  // one that the last kernel writes, if any

  const auto& gather() const { return chain.links.first.kernel; }
  const auto& field() const { return gather().fields.all.first; }

  // The tiles of one box would fill some cells twice, so a box that is cut must be filled before.
  bool can_run(int number, bool are_cut_boxes_filled) const {
    return are_cut_boxes_filled || tiled.sides[number].is_whole_box();
  }

  // Copies the ghost cells that this tile reads, on each side where it reaches the end of its box.
  void fill(int number) const {
    const TileEntry& tile = tiled.tiles[number];
    const TileSides sides = tiled.sides[number];
    const Reach& reach = tiled.schedule[0].reach;
    Block block = tile.block();
    for (int axis = 0; axis < 3; ++axis) {
      if (sides.is_first[axis]) block.lo[axis] -= reach.below[axis];
      if (sides.is_last[axis]) block.end[axis] += reach.above[axis];
    }
    const auto to = field().target(tile.box);
    for_each_copy(tile.box, [&](const Region& region, const std::array<int, 3>& extent) {
      Block part{};  // counted from the region's corner
      for (int axis = 0; axis < 3; ++axis) {
        part.lo[axis] = std::max(block.lo[axis] - region.to.index[axis], 0);
        part.end[axis] = std::min(block.end[axis] - region.to.index[axis], extent[axis]);
        if (part.lo[axis] >= part.end[axis]) return;
      }
      const auto from = field().source(region.from.block).from(region.from.index);
      for (int c = 0; c < field().count; ++c)
        HaloCopy<typename decltype(to)::value_type>::between(from[c],
                                                             to.from(region.to.index)[c])(part);
    });
  }

  template <class Visit>
  void for_each_copy(int box, const Visit& visit) const {
    const ExchangePlan& plan = gather().halo->ghosts().plan;
    const ListByView<Region>& all = plan.local.regions;
    for (int n = all.first[box]; n < all.first[box + 1]; ++n)
      if (plan.is_plain_copy(all.items[n]))
        visit(all.items[n], plan.shapes[all.items[n].shape].extent);
  }

  template <class... Partials>
  void run(int number, Partials&... partials) const {
    if (tiled.sides[number].is_whole_box()) fill(number);
    const TileEntry& entry = tiled.tiles[number];
    const auto [window, stride] = field().source(entry.box);
    const Tile tile{Keeping::in_place,
                    entry.box,
                    0,
                    {},
                    reinterpret_cast<std::byte*>(window.first),
                    {window.strides[1], window.strides[2], static_cast<int>(stride)}};
    run_rows(chain.last(), tile, entry.block(), look_ahead(number), partials...);
  }

  // Prefetches the faces across j and k that the next box will copy. It returns two whole Views to
  // prefetch row by row: the next box's output, and the field of the box after that, which most
  // likely holds the next box's face across i, in all of its rows.
  ComingViews look_ahead(int number) const {
    if (number + 2 >= tiled.first_tile.back() || !tiled.sides[number + 1].is_whole_box()) return {};
    const int next = tiled.tiles[number + 1].box;
    for_each_copy(next, [&](const Region& region, const std::array<int, 3>& extent) {
      constexpr int thickest_face = 3;
      if (extent[0] <= thickest_face) return;
      const auto from = field().source(region.from.block).from(region.from.index);
      for (int c = 0; c < field().count; ++c) from[c].prefetch_on_host(extent);
    });

    // A whole View is worth fetching only if the field has all of that View's components.
    const auto values_in = [&](int box) {
      const auto [i, j, k] = gather().halo->views().extents()[box];
      return std::int64_t{i} * j * k * field().count;
    };
    const int after = tiled.tiles[number + 2].box;
    const auto read = field().pack[after];
    if (static_cast<std::int64_t>(read.size()) != values_in(after)) return {};
    const bool is_like_field = output != nullptr && next < static_cast<int>(output->views.size()) &&
                               output->views[next].size() == values_in(next);
    const TileEntry& own = tiled.tiles[number];
    return {read.data(),
            is_like_field ? static_cast<const void*>(output->views[next].data) : read.data(),
            std::min(values_in(next), values_in(after)) * std::int64_t{sizeof(*read.data())},
            std::int64_t{own.extent[1]} * own.extent[2] * passes_of(chain.last())};
  }

  template <class Kernel>
  static int passes_of(const Kernel& /*kernel*/) {
    return 1;
  }
  template <class Kernel>
  static int passes_of(const EachComponent<Kernel>& each) {
    return std::max(1, each.components);
  }

  // The Tile is made here, so that the compiler knows its constants.
  template <class Kernel, class... Partials>
  PARTITA_TILE_LOOP static void run_rows(const Kernel& kernel, const Tile& given,
                                         const Block& block, ComingViews coming,
                                         Partials&... partials) {
    Tile tile = given;
    tile.keeping_ = Keeping::in_place;
    const auto tile_at = [&](int i, int j, int k)
                             PARTITA_INLINE_LAMBDA { return tile.for_call({}, i, j, k); };
    for_each_component(kernel, tile_at, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      for (int k = block.lo[2]; k < block.end[2]; ++k) {
        for (int j = block.lo[1]; j < block.end[1]; ++j) {
          coming.advance();
          const Block row{{block.lo[0], j, k}, {block.end[0], j + 1, k + 1}, 0};
          if constexpr (sizeof...(Partials) == 0)
            row.for_each<is_independent<Kernel>>(visit);
          else
            (partials.template accumulate<is_independent<Kernel>>(row, visit), ...);
        }
      }
    });
  }
};

}  // namespace partita::detail
