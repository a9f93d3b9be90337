// Lists the regions of an exchange. Every rank is told of them in the same order, so both ends of a
// message agree on its contents without a word about them.
#pragma once

#include <unordered_map>

#include "partitions/exchange/plan.hpp"

namespace partita::detail {

// Where a box's cells are kept.
struct Holder {
  int rank;
  int block;     // as in BlockCell; it means nothing on another rank
  Point corner;  // the cell at index 0

  BlockCell at(const Point& cell) const {
    return {block,
            {static_cast<int>(cell[0] - corner[0]), static_cast<int>(cell[1] - corner[1]),
             static_cast<int>(cell[2] - corner[2])}};
  }
};

// A region, before it is known on which ranks its two ends are.
struct Transit {
  const Holder& to;
  Box cells;
  const Holder& from;
  Box read;
  RegionShape::Kind kind = RegionShape::Kind::copy;
  Point ratios{1, 1, 1};
  Point skipped{};
  Mirrored mirrored = 0;
};

class ExchangeBuilder {
 public:
  struct Part {
    Holder from;
    Box read;
    double cell_volume;
  };

  struct Patch {
    Holder holder;
    int first_mask = -1;
    std::size_t late_before = 0;
  };

  ExchangeBuilder(int rank, int views, std::size_t expected_regions = 0);

  // What follows is for this View. This rank's must come in ascending order.
  void begin(const Holder& view);

  void add(const Transit& transit);

  // A faster add() for a plain copy within this rank, which most regions are. own_copy() makes the
  // region and add_own() lists it, so that one region can serve many boxes.
  Region own_copy(const Holder& to, const Box& cells, const Holder& from, const Point& read);
  void add_own(const Region& region) { plan_.local.regions.items.push_back(region); }

  void add_split_cell(const Holder& to, const Point& cell, Mirrored mirrored,
                      const std::vector<Part>& parts, double volume);

  // Add a patch, then the regions that fill it, and then those that take slopes from it.
  Patch add_patch(int rank, const Box& cells, const std::vector<Box>& missing);
  void add_slopes(const Patch& patch, const Transit& transit);

  int rank() const { return rank_; }
  ExchangePlan finish() &&;

 private:
  struct HashOfShape {
    std::size_t operator()(const RegionShape& shape) const;
  };

  enum class Use { sent, received, patch };
  using Stretch = std::pair<Use, int>;  // with the other rank

  BlockCell fetched(const Holder& from, const Box& read, int reader);
  BlockCell add_buffer_block(const Box& cells, Use use, int rank);
  int shape_of(const Transit& transit);
  std::size_t late_count() const;
  void end_views_before(int view);
  void place_buffer_blocks();

  int rank_;
  int views_;
  ExchangePlan plan_;
  std::unordered_map<RegionShape, int, HashOfShape> shape_numbers_;
  std::vector<Stretch> stretches_;  // of each block of the buffer

  // The last plain copy of each hash, with its shape's number.
  struct RecentCopy {
    int extent[3];
    int shape;
  };
  static constexpr unsigned recent_copy_count = 1 << 12;
  std::vector<RecentCopy> recent_copies_ = std::vector<RecentCopy>(recent_copy_count);
};

}  // namespace partita::detail
