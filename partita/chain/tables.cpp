#include "partita/chain/tables.hpp"

#include "partita/halo/state.hpp"
#include "partita/launch/plan_tables.hpp"
#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

std::vector<Box> each_extended(std::vector<Box> boxes, const Reach& reach) {
  for (Box& box : boxes) box = extended(box, reach);
  return boxes;
}

std::string describe(const TileTables& tiled, LoopOrder order) {
  const TileShape& shape = tiled.shape;
  const std::array<int, 3> sides = order.of(shape.tile);
  const std::string tile =
      "tile=" +
      tile_text({sides.begin(), sides.begin() + std::max(tiled.march_axis, order.fastest) + 1});
  if (!tiled.sides.empty()) return tile + ", read in place";
  return tile + (shape.threads > 1 ? ", threads=" + std::to_string(shape.threads) : "") +
         ", slab=" + std::to_string(shape.slab) + ", " +
         scaled(static_cast<double>(tiled.layout.bytes), {"B", "kB", "MB"});
}

void add_columns(const TileTables& tiled, const int* extent, int lanes, std::vector<Columns>& all) {
  const bool is_flat = tiled.march_axis == 1;
  const std::size_t first = all.size();
  all.resize(first + tiled.schedule.size());
  // The links after the last barrier run beside the first ones of the next turn, so this loop goes
  // through the links twice.
  int thread = 0;
  for (std::size_t n = 0; n < 2 * tiled.schedule.size(); ++n) {
    const LinkSchedule& link = tiled.schedule[n % tiled.schedule.size()];
    if (link.follows_barrier) thread = 0;
    const int length = extent[0] + link.reach.across(0);
    const int count = length * (is_flat ? 1 : extent[1] + link.reach.across(1));
    all[first + n % tiled.schedule.size()] = {
        length, static_cast<std::uint32_t>(ceil_div(std::int64_t{1} << 31, length)), count, thread};
    if (link.action == LinkSchedule::Action::skip) continue;
    const auto warps = static_cast<int>(ceil_div(count * (is_flat ? tiled.shape.slab : 1), lanes));
    thread = (thread + warps * lanes) % tiled.shape.threads;
  }
}

TileSides sides_of(const Box& tile, const Box& box) {
  TileSides sides{};
  for (int axis = 0; axis < 3; ++axis) {
    sides.is_first[axis] = tile.lo[axis] == box.lo[axis];
    sides.is_last[axis] = tile.hi[axis] == box.hi[axis];
  }
  return sides;
}

// Two regions of one box would both fill some of its ghost cells.
bool has_box_of_several_regions(const PlanTables& plan) {
  for (int box = 0; box < plan.whole_boxes(); ++box)
    if (plan.first_entry(box + 1) - plan.first_entry(box) > 1) return true;
  return false;
}

std::vector<StoredTemporary> loaded_temporaries(const ChainStructure& chain,
                                                const ChainTables& tables) {
  std::vector<StoredTemporary> loaded;
  for (std::size_t n = 0; n < tables.stored->boxes.size(); ++n) {
    const ChainStructure::Temporary& one = chain.temporaries[n];
    if (tables.tiled->schedule[one.link].action == LinkSchedule::Action::load)
      loaded.push_back({one.link, chain.links[one.link], tables.tiled->layout.rings[n],
                        tables.stored->boxes[n].data(), tables.stored->starts[n], one.value_bytes,
                        one.components});
  }
  return loaded;
}

ChainTables chain_tables(const Plan& plan, ChainStructure chain, const TileShape& wanted,
                         const TileLimits& limits) {
  const PlanTables& own = tables_of(plan);
  for (const Reach& reach : chain.links)
    int_boxes(each_extended(loop_boxes(plan), reach));  // may throw
  if (has_box_of_several_regions(own)) chain.runs_in_place = false;
  std::optional<int> last_gather;
  for (int link = 0; link < chain.last(); ++link) {
    if ((chain.gathers >> link & 1U) == 0) continue;
    require_within_ghosts(plan, chain.links[link]);
    last_gather = link;
  }
  ChainTables tables;
  const bool is_fused = own.strategy.pattern == Pattern::fused && own.cells > 0;
  tables.reaches = chain.links;
  const bool has_links_to_fuse =
      chain.temporaries.empty() || chain.temporaries.back().link >= chain.split;
  std::optional<ChosenTiles> shape;
  if (is_fused && has_links_to_fuse) shape = choose_shape(chain, own.boxes, wanted, limits);
  tables.stored_links = shape ? chain.split : chain.last() + 1;
  if (tables.stored_links > 0) tables.stored.emplace(plan, chain, tables.stored_links);
  if (shape) {
    tables.tiled.emplace(plan, chain, *shape, limits.lanes);
    tables.description = describe(*tables.tiled, mesh_of(plan).order);
    if (last_gather && chain.split == 0 && mesh_of(plan).halo.lock()->ghosts().plan.has_messages())
      tables.order.emplace(plan, *tables.tiled, chain.links[*last_gather]);
    if (chain.split > 0)
      tables.loaded = copy_to(own.space, "loaded temporaries", loaded_temporaries(chain, tables));
  } else if (is_fused && has_links_to_fuse) {
    tables.description = "unchained, since no tile that pays would fit";
  }
  for (const ChainStructure::Record& record : chain.records)
    if (record.faces != nullptr)
      tables.records.try_emplace(record.link, plan, record,
                                 tables.tiled ? &*tables.tiled : nullptr);
  if (is_fused && chain.split > 0)
    tables.description += std::string(tables.description.empty() ? "" : ", ") +
                          "split after kernel " + std::to_string(chain.split) +
                          ", which reads what the last one writes";
  return tables;
}

}  // namespace

TileTables::TileTables(const Plan& plan, const ChainStructure& chain, const ChosenTiles& chosen,
                       int lanes)
    : shape(chosen.shape),
      left_for_cache(chosen.left_for_cache),
      march_axis(march_axis_of(chain, tables_of(plan).boxes)),
      schedule(schedule_of(chain)),
      layout(chain, schedule, shape, march_axis, keeping_for(lanes)) {
  const PlanTables& own = tables_of(plan);
  for (const LinkSchedule& link : schedule)
    if (link.action != LinkSchedule::Action::skip)
      lead = std::max(lead, link.reach.across(march_axis));

  std::vector<TileEntry> entries;
  std::vector<Columns> all_columns;
  std::map<std::pair<int, int>, int> first_columns;  // by the size of a plane
  for (int entry = 0; entry < own.box_count(); ++entry) {
    first_tile.resize(own.number_of(entry) + 1, static_cast<int>(entries.size()));
    first_tile_of_entry.push_back(static_cast<int>(entries.size()));
    if (loop_boxes(plan)[entry].empty()) continue;
    for (const Box& tile : chop(loop_boxes(plan)[entry], longest())) {
      const auto [lo, extent] = IntBox::of(tile);
      const auto [known, is_new] = first_columns.try_emplace(
          {extent[0], march_axis == 1 ? 1 : extent[1]}, all_columns.size());
      if (is_new) add_columns(*this, extent, lanes, all_columns);
      entries.push_back({own.number_of(entry),
                         {lo[0], lo[1], lo[2]},
                         {extent[0], extent[1], extent[2]},
                         known->second});
      if (chain.runs_in_place) sides.push_back(sides_of(tile, loop_boxes(plan)[entry]));
      cuts_boxes = cuts_boxes || !(tile == loop_boxes(plan)[entry]);
      cost_before.push_back(cost_before.back() + chunk_overhead +
                            extended(tile, chain.links[0]).volume());
    }
  }
  first_tile.resize(own.whole_boxes() + 1, static_cast<int>(entries.size()));
  tiles = copy_to(own.space, "tiles", entries);
  first_tile_on_device = copy_to(own.space, "first tiles", first_tile);
  columns = copy_to(own.space, "columns", all_columns);
}

StoredTables::StoredTables(const Plan& plan, const ChainStructure& chain, int links) {
  const PlanTables& own = tables_of(plan);
  for (int link = 0; link < links; ++link) {
    const auto [below, above] = chain.links[link];
    const LoopOrder order = mesh_of(plan).order;
    if (chain.computes(link))
      plans.emplace(link, plan.grown(order.of(std::array{below[0], below[1], below[2]}),
                                     order.of(std::array{above[0], above[1], above[2]})));
  }

  // A box may have several regions, and they share their values.
  std::vector<Box> hulls(own.whole_boxes(), box_of_size({0, 0, 0}));
  for (int entry = 0; entry < own.box_count(); ++entry) {
    const Box& region = loop_boxes(plan)[entry];
    Box& all = hulls[own.number_of(entry)];
    if (!region.empty()) all = all.empty() ? region : hull(all, region);
  }

  for (const ChainStructure::Temporary& temporary : chain.temporaries) {
    if (temporary.link >= links) break;
    std::vector<StoredBox> entries;
    std::int64_t values = 0;
    for (const IntBox& box : int_boxes(each_extended(hulls, chain.links[temporary.link]))) {
      const std::int64_t own_values = std::int64_t{box.cells()} * temporary.components;
      if (own_values > std::numeric_limits<int>::max())
        throw std::length_error("partita::chain: a temporary has more values in box " +
                                std::to_string(entries.size()) +
                                " than an int can count; chop that box");
      entries.push_back({StoredBox::Long{values},
                         {Stride{box.lo[0]}, Stride{box.lo[1]}, Stride{box.lo[2]}},
                         Stride{box.extent[0]},
                         Stride{box.extent[0] * box.extent[1]},
                         Stride{box.cells()}});
      values += ceil_div(own_values, 16) * 16;
    }
    boxes.push_back(copy_to(own.space, "stored temporary", entries));
    starts.push_back(bytes);
    bytes += ceil_div(values * temporary.value_bytes, 256) * 256;
  }
}

std::vector<TemporaryPlace> ChainTables::places(const ChainStructure& chain,
                                                std::byte* memory) const {
  std::vector<TemporaryPlace> all(chain.temporaries.size());
  for (std::size_t n = 0; n < all.size(); ++n) {
    const int link = chain.temporaries[n].link;
    all[n].reach = chain.links[link];
    if (tiled) all[n].ring = tiled->layout.rings[n];
    if (link >= stored_links) continue;
    all[n].values = memory + stored->starts[n];
    all[n].boxes = stored->boxes[n].data();
  }
  return all;
}

Array<std::byte> ChainMemory::reserve(const Space& space, std::size_t bytes) {
  if (bytes_.size() < bytes) {
    fence(space);
    bytes_ = {};
    bytes_ = allocate_on<std::byte>(space, "temporaries", bytes);
  }
  return bytes_;
}

const ChainTables& ChainCache::tables_for(const Plan& plan, const ChainStructure& chain,
                                          const TileShape& wanted, const TileLimits& limits) {
  std::vector<int> key = chain.key();
  key.insert(key.end(), {wanted.tile[0], wanted.tile[1], wanted.tile[2], wanted.threads,
                         wanted.slab, limits.lanes, limits.threads, limits.bytes_for_a_tile});
  const std::lock_guard lock(mutex_);
  auto known = tables_.find(key);
  if (known == tables_.end())
    known = tables_.emplace(std::move(key), chain_tables(plan, chain, wanted, limits)).first;
  return known->second;
}

}  // namespace partita::detail
