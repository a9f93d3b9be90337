// What a plan keeps for the chains that are launched on it. Like its other tables they hold only
// geometry, so they serve every chain of one structure.
#pragma once

#include <map>
#include <mutex>

#include "partita/chain/gather_order.hpp"
#include "partita/chain/record_tables.hpp"
#include "partita/chain/shape.hpp"
#include "partita/launch/cells.hpp"

namespace partita::detail {

struct alignas(16) TileEntry {
  int box;
  int lo[3];
  int extent[3];
  int first_columns;  // its first link's

  Block block() const {
    return {{lo[0], lo[1], lo[2]}, {lo[0] + extent[0], lo[1] + extent[1], lo[2] + extent[2]}, 0};
  }
};

// Where a tile lies in its box.
struct TileSides {
  bool is_first[3];
  bool is_last[3];

  bool is_whole_box() const {
    return is_first[0] && is_first[1] && is_first[2] && is_last[0] && is_last[1] && is_last[2];
  }
};

// A link's indices in one plane of a tile, as a GPU's team deals them out. Tiles of one size share
// these.
struct alignas(16) Columns {
  int length;                // of a row
  std::uint32_t per_length;  // 2^31 / length, rounded up
  int count;

  // The thread that takes the first. Each link starts on the warps that the one before it left
  // idle, so links that need no barrier between them run side by side.
  int first_thread;
};

// For the links that run in one launch.
struct TileTables {
  TileTables(const Plan& plan, const ChainStructure& chain, const ChosenTiles& chosen, int lanes);

  Point longest() const { return {shape.tile[0], shape.tile[1], shape.tile[2]}; }

  TileShape shape;
  int left_for_cache;
  int march_axis;
  int lead = 0;  // the planes that the first turns compute before the last link has any
  std::vector<LinkSchedule> schedule;
  RingLayout layout;

  Array<TileEntry> tiles;
  std::vector<int> first_tile;  // of each box, and the end
  std::vector<int> first_tile_of_entry;
  Array<int> first_tile_on_device;
  std::vector<double> cost_before{0};
  Array<Columns> columns;
  std::vector<TileSides> sides;  // of each tile, if a host runs the chain in place
  bool cuts_boxes = false;
};

// For the links that are launches of their own, whose temporaries are stored in main memory.
struct StoredTables {
  StoredTables(const Plan& plan, const ChainStructure& chain, int links);

  std::map<int, Plan> plans;            // by the link of each compute
  std::vector<Array<StoredBox>> boxes;  // of each temporary
  std::vector<std::size_t> starts;      // likewise, in bytes
  std::size_t bytes = 0;
};

// A temporary that was computed before a split, and that tiles load from memory into their rings.
struct StoredTemporary {
  int link;
  Reach reach;
  PlaneRing ring;
  const StoredBox* boxes;
  std::size_t start;
  int value_bytes;
  int components;
};

struct ChainTables {
  std::optional<TileTables> tiled;  // the links from `stored_links` on, if there are any
  int stored_links = 0;
  std::optional<StoredTables> stored;
  Array<StoredTemporary> loaded;
  std::map<int, RecordTables> records;  // by link
  std::optional<TileOrder> order;       // if the last gather's messages travel while tiles run
  std::vector<Reach> reaches;           // of each link
  std::string description;              // of what is used, for people

  std::size_t stored_bytes() const { return stored ? stored->bytes : 0; }
  int tile_count() const { return tiled ? tiled->first_tile.back() : 0; }
  std::vector<TemporaryPlace> places(const ChainStructure& chain, std::byte* memory) const;
};

// Memory for stored temporaries and partial results. Plans that derive from each other share one,
// since their launches go to one instance in turn.
class ChainMemory {
 public:
  // Its owner must hold this from reserve() until its launches are made.
  std::mutex in_use;

  Array<std::byte> reserve(const Space& space, std::size_t bytes);

 private:
  Array<std::byte> bytes_;
};

class ChainCache {
 public:
  // Built on the first call for each structure, and then kept.
  const ChainTables& tables_for(const Plan& plan, const ChainStructure& chain,
                                const TileShape& wanted, const TileLimits& limits);

 private:
  std::mutex mutex_;
  std::map<std::vector<int>, ChainTables> tables_;
};

}  // namespace partita::detail
