#include "miniapp/input/selection.hpp"

#include <fmt/format.h>

#include "miniapp/backend/ranks.hpp"
#include "partitions/assignment.hpp"
#include "partitions/readers/layout_file.hpp"
#include "partitions/readers/mapping.hpp"
#include "partitions/text/text.hpp"

namespace partita {
namespace {

// A layout made from another, and for each of its boxes the one that it came from.
struct Derived {
  Layout layout;
  std::vector<int> parents;
};

Derived on_levels(const Layout& layout, const Setting& levels) {
  std::vector<bool> wanted(limits::levels);
  for (const Setting& item : levels.items()) {
    const std::int64_t level = item.whole(0, limits::levels - 1);
    if (level >= layout.level_count() || layout.levels()[level].boxes == 0)
      item.fail(fmt::format("names level {}, which has no boxes", level));
    wanted[level] = true;
  }
  std::vector<int> kept;
  for (int p = 0; p < layout.size(); ++p)
    if (wanted[layout[p].level]) kept.push_back(p);
  return {layout.subset(kept), kept};
}

Point read_max_box(const Setting& max_box, int dimensions) {
  const std::vector<Setting> sides = max_box.items();
  if (max_box.is_list() && static_cast<int>(sides.size()) != dimensions)
    max_box.fail("must be one side, or one for each of the layout's dimensions");
  Point longest{1, 1, 1};
  for (int axis = 0; axis < dimensions; ++axis)
    longest[axis] = sides[max_box.is_list() ? axis : 0].whole(1, limits::index);
  return longest;
}

// A fine box is cut between coarse cells where it can be, so that levels can still be coupled.
Derived chopped(const Layout& layout, const Setting& max_box) {
  const int dimensions = layout.dimensions();
  const Point longest = read_max_box(max_box, dimensions);
  const auto unit_of = [&](const Partition& partition) {
    const Point ratios = partition.level > 0 ? layout.ratios(partition.level) : Point{1, 1, 1};
    const bool aligned = refined(coarsened(partition.box, ratios), ratios) == partition.box;
    const bool fits =
        std::equal(ratios.begin(), ratios.end(), longest.begin(), std::less_equal<>());
    return aligned && fits ? ratios : Point{1, 1, 1};
  };
  const auto in_units = [&](const Point& unit) { return coarsened({longest, longest}, unit).lo; };

  double count = 0;
  for (const Partition& partition : layout.partitions()) {
    const Point unit = unit_of(partition);
    double pieces = 1;
    for (int axis = 0; axis < dimensions; ++axis)
      pieces *= static_cast<double>(
          ceil_div(partition.box.extent(axis) / unit[axis], in_units(unit)[axis]));
    count += pieces;
  }
  require_partitions_within_limit(count, max_box.origin());

  Derived result{layout.subset({}), {}};
  for (int p = 0; p < layout.size(); ++p) {
    const Point unit = unit_of(layout[p]);
    for (const Box& coarse : chop(coarsened(layout[p].box, unit), in_units(unit))) {
      const Box piece = refined(coarse, unit);
      std::optional<double> cost = layout[p].cost;
      if (cost) *cost *= piece.volume() / layout[p].box.volume();
      result.layout.add(piece, layout[p].level, layout.origin(p), cost);
      result.parents.push_back(p);
    }
  }
  return result;
}

int chosen_rank(const Setting& rank, const Share& share) {
  std::vector<std::pair<double, std::int64_t>> loads(share.ranks);  // given costs, and then cells
  for (int p = 0; p < share.whole->size(); ++p) {
    loads[share.owners[p]].first += (*share.whole)[p].cost.value_or(0);
    loads[share.owners[p]].second += (*share.whole)[p].box.cells();
  }
  if (rank.is("heaviest"))
    return static_cast<int>(std::max_element(loads.begin(), loads.end()) - loads.begin());
  const auto number = static_cast<int>(rank.whole(0, share.ranks - 1));
  if (loads[number].second == 0)
    rank.fail(fmt::format("is {}, but that rank has no boxes", number));
  return number;
}

Deal read_deal(Options& options, const Layout& layout, const char* default_partitioner,
               const char* default_cost) {
  if (options.find("mapping")) {
    for (const char* key : {"partitioner", "cost", "balance"})
      if (const auto given = options.find(key)) given->fail("cannot be given beside a mapping");
    return {"", layout.has_costs() ? BoxCost::given : BoxCost::cells};
  }
  Deal deal{read_partitioner(options, default_partitioner)};
  const Setting cost =
      options.get("cost", Node::of(std::string(layout.has_costs() ? "given" : default_cost)));
  deal.cost = static_cast<BoxCost>(cost.position({"cells", "faces", "given"}));
  if (deal.cost == BoxCost::given && !layout.has_costs())
    cost.fail("is 'given', but the layout's boxes have no costs");
  deal.each_level = options.choice("balance", {"total", "levels"}) == "levels";
  return deal;
}

std::vector<int> read_mapping(const Setting& mapping, const Layout& layout, int ranks,
                              const std::filesystem::path& folder) {
  if (!mapping.is_list()) {
    const std::filesystem::path file = mapping.existing_path(folder);
    return parse_mapping(layout, read_text(file, limits::layout_megabytes), file.string(), ranks);
  }
  std::vector<int> owners;
  for (const Setting& item : mapping.items())
    owners.push_back(static_cast<int>(item.whole(0, ranks - 1)));
  if (static_cast<int>(owners.size()) != layout.size())
    mapping.fail(fmt::format("gives ranks for {} boxes, but the layout has {}", owners.size(),
                             layout.size()));
  return owners;
}

}  // namespace

std::string read_partitioner(Options& options, const std::string& fallback) {
  const Setting given = options.get("partitioner", Node::of(fallback));
  std::string name = given.choice(partitioner_names());
  if (const std::string reason = why_unavailable(name); !reason.empty())
    given.fail("cannot be " + name + ": " + reason);
  return name;
}

Assignment Deal::to_ranks(const Layout& layout, int ranks) const {
  if (mapping) return mapping(ranks);
  return (each_level ? deal_each_level : deal_to_ranks)(partitioner, layout, ranks, cost);
}

Selection::Selection(Options& layout, std::filesystem::path folder)
    : folder_(std::move(folder)),
      levels_(layout.find("levels")),
      max_box_(layout.find("max_box")),
      share_(layout.find("share")) {}

Selection::Selected Selection::apply(Layout layout, Options ranks, Halos halos) const {
  Selected selected;
  std::optional<Setting> mapping;
  const auto take_deal = [&](Options& options, const char* partitioner, const char* cost) {
    selected.deal = read_deal(options, layout, partitioner, cost);
    mapping = options.find("mapping");
    if (mapping && mapping->node().kind == Node::Kind::scalar)
      selected.mappings.push_back(mapping->path(folder_));
    options.finish();
  };
  take_deal(ranks, halos.in_any_workload ? "sfc" : "knapsack",
            halos.in_all_workloads ? "faces" : "cells");
  int count = ranks::count();
  std::optional<Setting> lone_rank;
  if (share_) {
    if (count > 1) share_->fail("stands in for other ranks, so it cannot run on several itself");
    Options options = share_->options_or("ranks");
    count = static_cast<int>(options.required("ranks").whole(1, limits::partitions));
    lone_rank = options.get("rank", Node::of(std::string("heaviest")));
    take_deal(options, "sfc", "cells");
  }

  // The mapping is of the boxes as they were given, and is read only if it is needed.
  auto& owners_on = selected.deal.mapping;
  if (mapping)
    owners_on = [given = *mapping, layout, folder = folder_](int ranks) {
      return read_mapping(given, layout, ranks, folder);
    };
  const auto replace = [&](Derived derived) {
    layout = std::move(derived.layout);
    if (!mapping) return;
    owners_on = [of_parents = owners_on, parents = std::move(derived.parents)](int ranks) {
      const Assignment owners = of_parents(ranks);
      Assignment inherited = parents;
      for (int& parent : inherited) parent = owners[parent];
      return inherited;
    };
  };
  if (levels_) replace(on_levels(layout, *levels_));
  if (max_box_) replace(chopped(layout, *max_box_));
  if (lone_rank || count > 1) {
    Assignment owners = selected.deal.to_ranks(layout, count);
    Share share{std::make_shared<const Layout>(std::move(layout)), std::move(owners), count,
                ranks::self(), !lone_rank};
    if (lone_rank) share.rank = chosen_rank(*lone_rank, share);
    layout = Layout(std::move(share));
  }
  selected.layout = std::move(layout);
  return selected;
}

}  // namespace partita
