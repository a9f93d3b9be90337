// What a plan holds: its boxes, and the tables that its strategy launches through.
#pragma once

#include "partita/backend/streams.hpp"
#include "partita/detail/cell_tiling.hpp"
#include "partita/detail/chunk_table.hpp"
#include "partita/detail/policy.hpp"

namespace partita::detail {

// Part of a box, which one team or host thread reduces. Only a large box has several.
struct BoxPart {
  IntBox cells;
  int b;
  int slot;  // for its partial result; -1 if it is the whole box
};

struct SplitBox {
  int b;
  int first_slot;
  int end_slot;
};

// The largest value that a reduction can keep partial results of.
constexpr std::size_t most_value_bytes = 256;

struct PlanTables {
  // Throws std::length_error if the boxes are too large for the strategy.
  PlanTables(const Space& space, const std::vector<Box>& boxes, PatternAndPolicy strategy);

  int box_count() const { return static_cast<int>(boxes.size()); }
  bool uses_chunks() const {
    return strategy.pattern == Pattern::fused || strategy.pattern == Pattern::box_loop;
  }

  Space space;
  PatternAndPolicy strategy;
  std::vector<IntBox> boxes;
  std::int64_t cells = 0;

  // Each strategy has only those that it needs.
  Array<CellTiling> tilings;
  ChunkTable chunks;
  Array<IntBox> device_boxes;
  IntBox padded;
  Array<int> box_of_row;
  Array<int> first_row;
  std::unique_ptr<Streams> streams;

  // For reductions.
  Array<BoxPart> parts;
  std::vector<double> cost_before_part{0};
  Array<SplitBox> split_boxes;
  Array<std::byte> partials;
};

}  // namespace partita::detail
