// What a plan holds: its boxes, and the tables that its strategy launches through.
#pragma once

#include <algorithm>
#include <mutex>
#include <optional>

#include "partita/backend/instance_set.hpp"
#include "partita/launch/cell_tiling.hpp"
#include "partita/launch/chunk_table.hpp"
#include "partita/launch/policy.hpp"

namespace partita::detail {

// Part of a box, which one team, vector or host thread reduces. Only a large box has several.
struct BoxPart {
  IntBox cells;
  int b;
  int slot;  // for its partial result; -1 if it is the whole box
};

// Of a part's extents along i and j. Only a GPU needs them.
struct PartDivisors {
  Divisor length;
  Divisor rows;
};

struct SplitBox {
  int b;
  int first_slot;
  int end_slot;
};

// The largest value that a reduction can keep partial results of.
constexpr std::size_t most_value_bytes = 256;

// For a plan whose entries are regions of boxes: box b has entries first[b] up to first[b + 1].
struct RegionsByBox {
  std::vector<int> first{0};
  bool numbers_regions = false;  // whether a kernel gets the entry in place of its box
};

struct PlanTables {
  // Throws std::length_error if the boxes are too large for the strategy.
  PlanTables(const Space& space, const std::vector<Box>& boxes, PatternAndPolicy strategy,
             std::optional<RegionsByBox> regions);

  int box_count() const { return static_cast<int>(boxes.size()); }
  int whole_boxes() const {
    return regions ? static_cast<int>(regions->first.size()) - 1 : box_count();
  }
  int number_of(int entry) const { return host_numbers.empty() ? entry : host_numbers[entry]; }
  int first_entry(int b) const { return regions ? regions->first[b] : b; }
  bool has_cells(int first, int end) const {
    return std::any_of(boxes.begin() + first, boxes.begin() + end,
                       [](const IntBox& box) { return box.cells() > 0; });
  }
  BoxNumbers numbers() const { return {device_numbers.data()}; }
  bool uses_chunks() const {
    return strategy.pattern == Pattern::fused || strategy.pattern == Pattern::box_loop ||
           strategy.pattern == Pattern::unchained;
  }

  Space space;
  PatternAndPolicy strategy;
  std::vector<IntBox> boxes;
  std::int64_t cells = 0;

  std::optional<RegionsByBox> regions;
  std::vector<int> host_numbers;
  Array<int> device_numbers;

  // Each strategy has only those that it needs.
  Array<CellTiling> tilings;
  ChunkTable chunks;
  Array<IntBox> device_boxes;
  IntBox padded;
  Array<int> box_of_row;
  Array<int> first_row;
  std::vector<int> rows_before{0};  // the same on the host, and then all the rows
  std::unique_ptr<InstanceSet> streams;

  // For reductions. Allocating is most of a small plan's time on a GPU, so the arrays share one.
  Array<std::byte> reduction_memory;
  Array<BoxPart> parts;
  Array<PartDivisors> part_divisors;
  int large_parts = 0;  // which come last, and only on a GPU
  std::vector<double> cost_before_part{0};
  Array<SplitBox> split_boxes;
  Array<std::byte> partials;

  // Host threads take turns, since launches share the partial results and the streams.
  mutable std::mutex launching;
};

}  // namespace partita::detail
