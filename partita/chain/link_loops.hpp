// How a GPU's team or a host's thread runs one link of a chain over a block of a tile.
#pragma once

#include "partita/chain/links.hpp"
#include "partita/chain/tables.hpp"
#include "partita/launch/cell_kernel.hpp"
#include "partita/launch/team.hpp"

namespace partita::detail {

// A GPU's thread takes a column through the slab, so most of its addresses are found once. On a 2-D
// mesh, a row is too short to fill the team, so the slab's cells are dealt out one by one.
template <class Team>
struct TeamLoop {
  static constexpr Keeping keeping = Keeping::shared_rings;

  const Team& team;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(const Tile& tile, const Block& block,
                                                   const Columns& columns,
                                                   const Visit& visit) const {
    const int count = columns.count * (tile.march_axis_ == 1 ? block.end[1] - block.lo[1] : 1);
    int n = team.rank() - columns.first_thread;
    if (n < 0) n += team.size();
    if (block.end[2] <= block.lo[2]) return;
    PARTITA_KEEP_LOOP
    for (; n < count; n += team.size()) {
      const auto row = static_cast<int>(high_product(2 * n, columns.per_length));
      visit(block.lo[0] + n - row * columns.length, block.lo[1] + row);
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Tile& tile, const Block& block,
                                            const Columns& columns, const Visit& visit) const {
    for_each_column(tile, block, columns, [&](int i, int j) {
      PARTITA_KEEP_LOOP
      for (int k = block.lo[2]; k < block.end[2]; ++k) visit(i, j, k);
    });
  }

  template <int MarchAxis, bool Independent, class Kernel, class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Kernel& kernel, const Tile& tile, const Reach& reach,
                                       const Block& block, const Columns& columns,
                                       Value&... value) const {
    if constexpr (is_gather<Kernel>)
      gather<MarchAxis>(kernel, tile, reach, block, columns);
    else
      for_each(tile, block, columns, [&](int i, int j, int k) {
        kernel(tile.for_call(reach, i, j, k), i, j, k, value...);
      });
  }

  // A copy takes less time than finding its source, so on a 2-D mesh too it goes by columns.
  template <int MarchAxis, class Gather>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Gather& link, const Tile& tile, const Reach& reach,
                                          const Block& block, const Columns& columns) const {
    constexpr int axis = Gather::only_copies && MarchAxis == 1 ? 1 : 2;
    Block tops = block;
    if (axis == 1) tops.end[1] = lesser(block.end[1], block.lo[1] + 1);
    for_each_column(tile, tops, columns, [&](int i, int row) {
      const auto read = [&](int first, int end, const auto& source) {
        link.read(source, [&](const auto& visit, const auto&... /*cells*/) {
          PARTITA_KEEP_LOOP
          for (int n = first; n < end; ++n) {
            const int j = axis == 1 ? n : row, k = axis == 1 ? block.lo[2] : n;
            visit(tile.for_call(reach, i, j, k), i, j, k);
          }
        });
      };
      link.lookup.template for_each_stretch<axis>(tile.box_, i, axis == 1 ? block.lo[2] : row,
                                                  block.lo[axis], block.end[axis], read);
    });
    if constexpr (Gather::only_copies) end_copies_to_scratch();
  }
};

// A host's thread takes whole rows.
struct HostLoop {
  static constexpr Keeping keeping = Keeping::host_rings;

  SingleThread team{nullptr};

  template <class Visit>
  static void for_each(const Tile& /*tile*/, const Block& block, const Columns& /*columns*/,
                       const Visit& visit) {
    block.for_each(visit);
  }

  template <int MarchAxis, bool Independent, class Kernel, class... Partials>
  static void run(const Kernel& kernel, const Tile& tile, const Reach& reach, const Block& block,
                  const Columns& /*columns*/, Partials&... partials) {
    if constexpr (is_gather<Kernel>)
      gather<MarchAxis>(kernel, tile, reach, block);
    else
      run_rows<MarchAxis, Independent>(kernel, tile, reach, block, partials...);
  }

  // The rows come from several boxes in turn, which a CPU's prefetcher cannot foresee. So each row
  // prefetches the same row of the next slab.
  template <int MarchAxis, class Gather>
  PARTITA_TILE_LOOP static void gather(const Gather& link, const Tile& given, const Reach& reach,
                                       const Block& block) {
    constexpr int shortest_vector = 4;
    int ahead[3]{};
    ahead[MarchAxis] = block.end[MarchAxis] - block.lo[MarchAxis];
    Tile tile = given;
    tile.keeping_ = keeping;
    tile.march_axis_ = MarchAxis;
    link.lookup.for_each_part(tile.box_, block, [&](const Block part, const auto source) {
      link.read(source, [&](const auto& visit, const auto&... cells) {
        const bool are_adjacent = (cells.are_adjacent() && ...);
        const int first = part.lo[0], end = part.end[0];
        for (int k = part.lo[2]; k < part.end[2]; ++k) {
          for (int j = part.lo[1]; j < part.end[1]; ++j) {
            const auto at = [&](int i) { visit(tile.for_call(reach, i, j, k), i, j, k); };
            if (are_adjacent) (cells.prefetch_row(first, end, j + ahead[1], k + ahead[2]), ...);
            if (are_adjacent && end - first >= shortest_vector)
              along_row<true>(first, end, at);
            else
              for (int i = first; i < end; ++i) at(i), keep_loop_scalar();
          }
        }
      });
    });
  }

  // The Tile is made here, so that the compiler knows its constants.
  template <int MarchAxis, bool Independent, class Kernel, class... Partials>
  PARTITA_TILE_LOOP static void run_rows(const Kernel& kernel, const Tile& given,
                                         const Reach& reach, const Block& block,
                                         Partials&... partials) {
    Tile tile = given;
    tile.keeping_ = keeping;
    tile.march_axis_ = MarchAxis;
    const auto tile_at = [&](int i, int j, int k)
                             PARTITA_INLINE_LAMBDA { return tile.for_call(reach, i, j, k); };
    for_each_component(kernel, tile_at, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      if constexpr (sizeof...(Partials) == 0)
        block.for_each<Independent>(visit);
      else
        (partials.template accumulate<Independent>(block, visit), ...);
    });
  }
};

// Runs the computes for one cell, and not the last kernel, to find packs that they read without
// capturing them. See require_no_hidden_reads().
struct ProbingLoop : HostLoop {
  static constexpr Keeping keeping = Keeping::probed_rings;

  template <int MarchAxis, bool Independent, class Kernel>
  static void run(const Kernel& kernel, const Tile& tile, const Reach& reach, const Block& block,
                  const Columns& /*columns*/) {
    run_once(kernel, tile, reach, block);
  }

  template <class Kernel>
  PARTITA_NOINLINE_ON_HOST static void run_once(const Kernel& kernel, const Tile& tile,
                                                const Reach& reach, const Block& block) {
    const auto call_in = [&](const Block& part, const auto& call) {
      part.for_each([&](int i, int j, int k) { call(tile.for_call(reach, i, j, k), i, j, k); });
    };
    if constexpr (is_gather<Kernel>)
      kernel.lookup.for_each_part(tile.box_, block, [&](const Block& part, const auto& source) {
        kernel.read(source,
                    [&](const auto& visit, const auto&... /*cells*/) { call_in(part, visit); });
      });
    else
      call_in(block, kernel);
  }
};

}  // namespace partita::detail
