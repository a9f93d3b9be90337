#include "miniapp/input/selection.hpp"

#include <fmt/format.h>

#include "miniapp/backend/ranks.hpp"
#include "partitions/assignment.hpp"
#include "partitions/readers/layout_file.hpp"
#include "partitions/readers/mapping.hpp"
#include "partitions/readers/scanner.hpp"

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

Point longest_sides(const Setting& max_box, int dimensions) {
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
  const Point longest = longest_sides(max_box, dimensions);
  const std::int64_t shortest = *std::min_element(longest.begin(), longest.begin() + dimensions);
  const auto unit_of = [&](const Partition& partition) {
    const int ratio = partition.level > 0 ? layout.levels()[partition.level].ratio : 1;
    const bool aligned =
        refined(coarsened(partition.box, ratio), ratio, dimensions) == partition.box;
    return aligned && ratio <= shortest ? ratio : 1;
  };
  const auto in_units = [&](int unit) { return coarsened({longest, longest}, unit).lo; };

  double count = 0;
  for (const Partition& partition : layout.partitions()) {
    const int unit = unit_of(partition);
    double pieces = 1;
    for (int axis = 0; axis < dimensions; ++axis)
      pieces *=
          static_cast<double>(ceil_div(partition.box.extent(axis) / unit, in_units(unit)[axis]));
    count += pieces;
  }
  require_partitions_within_limit(count, max_box.origin());

  Derived result{layout.subset({}), {}};
  for (int p = 0; p < layout.size(); ++p) {
    const int unit = unit_of(layout[p]);
    Point most = in_units(unit);
    std::fill(most.begin() + dimensions, most.end(), 1);
    for (const Box& piece : chop(coarsened(layout[p].box, unit), most)) {
      result.layout.add(refined(piece, unit, dimensions), layout[p].level, layout.origin(p));
      result.parents.push_back(p);
    }
  }
  return result;
}

int chosen_rank(const Setting& rank, const Share& share) {
  std::vector<std::int64_t> cells(share.ranks);
  for (int p = 0; p < share.whole->size(); ++p)
    cells[share.owners[p]] += (*share.whole)[p].box.cells();
  if (rank.is("heaviest"))
    return static_cast<int>(std::max_element(cells.begin(), cells.end()) - cells.begin());
  const auto number = static_cast<int>(rank.whole(0, share.ranks - 1));
  if (cells[number] == 0) rank.fail(fmt::format("is {}, but that rank has no boxes", number));
  return number;
}

}  // namespace

Selection::Selection(Options& layout, Options ranks, Halos halos, std::filesystem::path folder)
    : folder_(std::move(folder)),
      levels_(layout.find("levels")),
      max_box_(layout.find("max_box")),
      ranks_(ranks::count()),
      deal_(read_deal(ranks, halos.in_any_workload ? "sfc" : "knapsack",
                      halos.in_all_workloads ? "faces" : "cells")) {
  ranks.finish();
  const auto share = layout.find("share");
  if (!share) return;
  if (ranks_ > 1) share->fail("stands in for other ranks, so it cannot run on several itself");
  Options options = share->options_or("ranks");
  ranks_ = static_cast<int>(options.required("ranks").whole(1, limits::partitions));
  rank_ = options.get("rank", Node::of(std::string("heaviest")));
  deal_ = read_deal(options, "sfc", "cells");
  options.finish();
}

Selection::Deal Selection::read_deal(Options& options, const char* default_partitioner,
                                     const char* default_cost) {
  if (const auto mapping = options.find("mapping")) {
    for (const char* key : {"partitioner", "cost"})
      if (const auto given = options.find(key)) given->fail("cannot be given beside a mapping");
    return {"", BoxCost::cells, mapping};
  }
  const auto choice = [&](const char* key, const std::string& fallback, const Names& names) {
    return options.get(key, Node::of(fallback)).choice(names);
  };
  const std::string partitioner = choice("partitioner", default_partitioner, partitioner_names());
  const bool faces = choice("cost", default_cost, {"cells", "faces"}) == "faces";
  return {partitioner, faces ? BoxCost::faces : BoxCost::cells, {}};
}

std::vector<int> Selection::read_mapping(const Setting& mapping, int boxes) const {
  if (!mapping.is_list()) {
    const std::filesystem::path file = mapping.existing_path(folder_);
    return parse_mapping(read_text(file, limits::layout_megabytes), file.string(), boxes, ranks_);
  }
  std::vector<int> owners;
  for (const Setting& item : mapping.items())
    owners.push_back(static_cast<int>(item.whole(0, ranks_ - 1)));
  if (static_cast<int>(owners.size()) != boxes)
    mapping.fail(
        fmt::format("gives ranks for {} boxes, but the layout has {}", owners.size(), boxes));
  return owners;
}

Layout Selection::apply(Layout layout) const {
  const bool dealt = rank_ || ranks_ > 1;
  std::vector<int> owners;
  if (dealt && deal_.mapping) owners = read_mapping(*deal_.mapping, layout.size());
  const auto replace = [&](Derived derived) {
    layout = std::move(derived.layout);
    if (owners.empty()) return;
    for (int& parent : derived.parents) parent = owners[parent];
    owners = std::move(derived.parents);
  };
  if (levels_) replace(on_levels(layout, *levels_));
  if (max_box_) replace(chopped(layout, *max_box_));
  if (!dealt) return layout;

  if (owners.empty()) owners = deal_to_ranks(deal_.partitioner, layout, ranks_, deal_.cost);
  Share share{std::make_shared<const Layout>(std::move(layout)), std::move(owners), ranks_,
              ranks::self(), !rank_};
  if (rank_) share.rank = chosen_rank(*rank_, share);
  return Layout(std::move(share));
}

}  // namespace partita
