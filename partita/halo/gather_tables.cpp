#include "partita/halo/gather_tables.hpp"

#include <numeric>

namespace partita::detail {
namespace {

// A box with more neighbours would have a zone for nearly each cell, so it keeps its ghost cells.
bool reads_in_place(const ExchangePlan& fill, int view) {
  constexpr int most_regions = 1024;
  const ListByView<Region>& list = fill.local.regions;
  return std::count_if(list.items.begin() + list.first[view],
                       list.items.begin() + list.first[view + 1],
                       [&](const Region& one) { return fill.is_plain_copy(one); }) <= most_regions;
}

class ZoneLists {
 public:
  // `frame` lists its three extents, and then each region's lowest cell and extents.
  std::array<int, 3> first_zones_of(const std::vector<int>& frame) {
    const auto [known, is_new] = known_.try_emplace(frame);
    if (is_new) known->second = add(frame);
    return known->second;
  }

  std::vector<GatherZone> zones_with_ends() const {
    std::vector<GatherZone> all(zones.size());
    for (std::size_t n = all.size(); n-- > 0;) {
      const bool goes_on = n + 1 < all.size() && indices[n + 1] > 0 && zones[n + 1] == zones[n];
      all[n] = {zones[n], goes_on ? all[n + 1].end : indices[n] + 1};
    }
    return all;
  }

  std::vector<int> zones;
  std::vector<int> indices;  // that each of those belongs to
  std::vector<std::uint16_t> slots;

 private:
  std::array<int, 3> add(const std::vector<int>& frame) {
    std::array<int, 3> first_zone{};
    Point strides{};
    int count = 1;
    for (int axis = 0; axis < 3; ++axis) {
      // Each index at which a zone starts is marked, and then the marks are summed up.
      first_zone[axis] = static_cast<int>(zones.size());
      zones.resize(zones.size() + frame[axis] + 1);
      for (int index = 0; index <= frame[axis]; ++index) indices.push_back(index);
      const auto own = zones.begin() + first_zone[axis];
      for (std::size_t n = 3 + axis; n < frame.size(); n += 6)
        own[frame[n]] = own[frame[n] + frame[n + 3]] = count;
      own[0] = axis == 2 ? static_cast<int>(slots.size()) : 0;
      own[frame[axis]] = count;
      std::partial_sum(own, zones.end(), own);
      strides[axis] = std::exchange(count, own[frame[axis]] - own[0]);
    }
    slots.resize(slots.size() + count);
    for (std::size_t n = 3; n < frame.size(); n += 6) {
      const auto zone_at = [&](int axis, int offset) {
        return zones[first_zone[axis] + frame[n + axis] + offset];
      };
      for (auto k = zone_at(2, 0); k < zone_at(2, frame[n + 5]); k += strides[2])
        for (auto j = zone_at(1, 0); j < zone_at(1, frame[n + 4]); j += strides[1])
          std::fill(&slots[k + j] + zone_at(0, 0), &slots[k + j] + zone_at(0, frame[n + 3]),
                    static_cast<std::uint16_t>(1 + n / 6));
    }
    return first_zone;
  }

  std::map<std::vector<int>, std::array<int, 3>> known_;
};

}  // namespace

ExchangeStage stage_beside_gather(const ExchangePlan& fill) {
  const ListByView<Region>& all = fill.local.regions;
  ExchangeStage rest{{{}, {0}}, fill.local.split_cells, fill.local.slopes};
  for (int view = 0; view < fill.local.views(); ++view) {
    const bool is_in_place = reads_in_place(fill, view);
    std::copy_if(all.items.begin() + all.first[view], all.items.begin() + all.first[view + 1],
                 std::back_inserter(rest.regions.items),
                 [&](const Region& one) { return !is_in_place || !fill.is_plain_copy(one); });
    rest.regions.first.push_back(static_cast<int>(rest.regions.items.size()));
  }
  return rest;
}

GatherTables::GatherTables(const Space& space, const HaloMesh& mesh, const HaloViews& views,
                           const HaloExchange& fill)
    : rest(stage_beside_gather(fill.plan)), rest_tables(fill.tables_of(space, rest, &mesh)) {
  const ListByView<Region>& all = fill.plan.local.regions;
  ZoneLists lists;
  std::vector<GatherFrame> frames(mesh.views);
  std::vector<GatherSource> sources;
  sources.reserve(all.items.size() + mesh.views);
  std::vector<int> cuts;
  for (int view = 0; view < mesh.views; ++view) {
    const FieldShape::Cells& extents = views.extents()[view];
    if (extents[0] == 0) continue;
    GatherFrame& frame = frames[view];
    frame.first_source = static_cast<int>(sources.size());
    sources.push_back({view, {}});
    cuts.assign(extents.begin(), extents.end());
    const int end = reads_in_place(fill.plan, view) ? all.first[view + 1] : 0;
    for (int n = all.first[view]; n < end; ++n) {
      const Region& region = all.items[n];
      if (!fill.plan.is_plain_copy(region)) continue;
      const auto &from = region.from.index, &to = region.to.index;
      const std::array<int, 3>& extent = fill.plan.shapes[region.shape].extent;
      sources.push_back({region.from.block, {from[0] - to[0], from[1] - to[1], from[2] - to[2]}});
      cuts.insert(cuts.end(), {to[0], to[1], to[2], extent[0], extent[1], extent[2]});
    }
    const std::array<int, 3> first_zone = lists.first_zones_of(cuts);
    std::copy(first_zone.begin(), first_zone.end(), frame.first_zone);
  }
  frames_ = copy_to(space, "frames of a gather", frames);
  zones_ = copy_to(space, "zones of a gather", lists.zones_with_ends());
  slots_ = copy_to(space, "slots of a gather", lists.slots);
  sources_ = copy_to(space, "sources of a gather", sources);
  lookup = {frames_.data(), zones_.data(), slots_.data(), sources_.data()};
}

}  // namespace partita::detail
