#include "partitions/exchange/value_planner.hpp"

namespace partita::detail {

std::vector<bool> boxes_to_plan(const OwnedLayout& mesh, SourceFinder& finder) {
  const bool owns_all = std::all_of(mesh.holders.begin(), mesh.holders.end(),
                                    [&](const Holder& one) { return one.rank == mesh.rank; });
  std::vector<bool> needed(mesh.layout.size(), owns_all);
  for (int p = 0; p < mesh.layout.size() && !owns_all; ++p)
    if (mesh.owns(p)) finder.mark_possible_readers(p, needed);
  return needed;
}

void ValuePlanner::add_ghosts(int partition) {
  finder_.find_ghosts(partition, sources_);
  add_found(holders_[partition], finder_.layout()[partition].level);
}

void ValuePlanner::add_cells(const Holder& to, const Box& cells, int level) {
  finder_.find(cells, level, sources_);
  add_found(to, level);
}

void ValuePlanner::add_found(const Holder& to, int level) {
  builder_.begin(to);
  groups_.clear();
  add_regions(to, level, sources_, finder_.rules().prolongation != Prolongation::constant);
  for (const SlopeGroup& group : groups_) {
    finder_.find(group.patch, group.level, patch_sources_);
    const auto patch = builder_.add_patch(to.rank, group.patch, patch_sources_.missing);
    add_regions(patch.holder, group.level, patch_sources_, /*with_slopes=*/false);
    for (const SourceRegion& region : group.regions) {
      Transit transit = from_parents(to, level, region, patch.holder);
      transit.kind = RegionShape::Kind::slopes;
      builder_.add_slopes(patch, transit);
    }
  }
}

void ValuePlanner::add_regions(const Holder& to, int level, const Sources& sources,
                               bool with_slopes) {
  const auto add = [&](const SourceRegion& region) {
    const int read_level = finder_.layout()[region.source].level;
    if (with_slopes && read_level < level && finder_.ratios(read_level, level) != Point{1, 1, 1})
      add_to_group(level, region);
    else
      add_region(to, level, region);
  };
  for (const SourceRegion& region : sources.regions) {
    if (region.cells.cells() <= most_piece_cells) {
      add(region);
      continue;
    }
    const Image whole{region.cells, region.image, region.mirrored};
    for (const Box& piece : box_pieces(region.image))
      add({whole.cells_for(piece), piece, region.source, region.mirrored});
  }
  add_split_cells(to, sources.parts);
}

void ValuePlanner::add_region(const Holder& to, int level, const SourceRegion& region) {
  using Kind = RegionShape::Kind;
  const Holder& from = holders_[region.source];
  const int read_level = finder_.layout()[region.source].level;
  if (read_level == level && region.mirrored == 0 && from.rank == builder_.rank() &&
      to.rank == from.rank)
    return builder_.add_own(builder_.own_copy(to, region.cells, from, region.image.lo));
  if (read_level < level) return builder_.add(from_parents(to, level, region, from));
  const Point& ratios = finder_.ratios(level, read_level);
  builder_.add({to, region.cells, from, refined(region.image, ratios),
                read_level == level ? Kind::copy : Kind::means, ratios, Point{}, region.mirrored});
}

Transit ValuePlanner::from_parents(const Holder& to, int level, const SourceRegion& region,
                                   const Holder& from) const {
  const Point& ratios = finder_.ratios(finder_.layout()[region.source].level, level);
  const Box parents = coarsened(region.image, ratios);
  const Point skipped = shifted(region.image, negated(refined(parents, ratios).lo)).lo;
  return {to,     region.cells, from,           parents, RegionShape::Kind::parents,
          ratios, skipped,      region.mirrored};
}

void ValuePlanner::add_split_cells(const Holder& to, const std::vector<SourcePart>& parts) {
  for (auto first = parts.begin(); first != parts.end(); first += first->parts) {
    std::vector<ExchangeBuilder::Part> held;
    double volume = 0;
    std::for_each_n(first, first->parts, [&](const SourcePart& part) {
      held.push_back({holders_[part.source], part.children, part.child_volume});
      volume += part.children.volume() * part.child_volume;
    });
    builder_.add_split_cell(to, first->cell, first->mirrored, held, volume);
  }
}

// Two regions share a patch if that is no larger than one for each.
void ValuePlanner::add_to_group(int level, const SourceRegion& region) {
  constexpr std::size_t most_tried = 8;
  const Layout& layout = finder_.layout();
  const int coarse = layout[region.source].level;
  const Box own =
      grown(coarsened(region.image, finder_.ratios(coarse, level)), 1, layout.dimensions());
  for (std::size_t n = 1; n <= std::min(groups_.size(), most_tried); ++n) {
    SlopeGroup& group = groups_[groups_.size() - n];
    const Box both = hull(group.patch, own);
    if (group.level != coarse || both.volume() > group.patch.volume() + own.volume() ||
        both.volume() > most_piece_cells)
      continue;
    group.patch = both;
    group.regions.push_back(region);
    return;
  }
  groups_.push_back({coarse, own, {region}});
}

ExchangePlan ValuePlanner::finish() && {
  ExchangePlan plan = std::move(builder_).finish();
  plan.prolongation = finder_.rules().prolongation;
  plan.dimensions = finder_.layout().dimensions();
  return plan;
}

}  // namespace partita::detail
