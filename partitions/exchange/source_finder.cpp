#include "partitions/exchange/source_finder.hpp"

#include "partitions/exchange/sparse_parts.hpp"

namespace partita::detail {

std::vector<Box> ghost_cover(const Box& box, const Point& widths, bool corners) {
  if (corners) return {grown(box, widths)};
  std::vector<Box> faces;
  faces.reserve(6);
  for (int axis = 0; axis < 3; ++axis)
    for (const int side : {-1, +1})
      if (widths[axis] > 0) faces.push_back(beyond_face(box, axis, side, widths[axis]));
  return faces;
}

int axis_beyond(const Box& box, const Box& ghosts) {
  int axis = 0;
  while (axis < 2 && ghosts.hi[axis] >= box.lo[axis] && ghosts.lo[axis] <= box.hi[axis]) ++axis;
  return axis;
}

SourceFinder::SourceFinder(const Layout& layout, const BoxIndex& index, const HaloRules& rules)
    : layout_(layout), index_(index), rules_(rules), domains_(layout.domains()) {
  std::fill(rules_.widths.begin() + layout.dimensions(), rules_.widths.end(), 0);
  for (int level = 0; level < layout.level_count(); ++level)
    for (int other = 0; other < layout.level_count(); ++other)
      ratios_.push_back(rules.coupled
                            ? layout.ratios_between(std::min(level, other), std::max(level, other))
                            : Point{1, 1, 1});
}

const std::vector<Image>& SourceFinder::images_of(const Box& cells, int level) {
  find_images(cells, domains_[level], rules_, images_);
  return images_;
}

void SourceFinder::find(const Box& cells, int level, Sources& sources) {
  sources.regions.clear();
  sources.parts.clear();
  sources.missing.clear();
  if (!cells.empty()) add_sources(cells, level, -1, sources);
}

void SourceFinder::find_ghosts(int partition, Sources& sources) {
  const Partition& reader = layout_[partition];
  find(box_of_size({}), reader.level, sources);
  for (const Box& ghosts : ghost_cover(reader.box, rules_.widths, rules_.corners))
    add_sources(ghosts, reader.level, partition, sources);
}

void SourceFinder::add_sources(const Box& cells, int own, int skipped, Sources& sources) {
  const int levels = rules_.coupled ? layout_.level_count() : 1;
  for (const Image& image : images_of(cells, own)) {
    const bool is_in_place = image.mirrored == 0 && image.cells == image.inside;
    const Search search{image, own, is_in_place ? skipped : -1, sources};
    wanted_.assign(1, image.inside);
    for (int turn = 0; turn < levels && !wanted_.empty(); ++turn) {
      rest_.clear();
      for (const Box& wanted : wanted_) {
        if (turn <= own)
          take_from(own - turn, wanted, search);
        else
          take_means_from(turn, wanted, search);
      }
      wanted_.swap(rest_);
    }
    for (const Box& missing : wanted_) sources.missing.push_back(image.cells_for(missing));
  }
}

void SourceFinder::take_from(int level, const Box& wanted, const Search& search) {
  const Point ratio = ratios(level, search.level);
  const auto on_level = [&](const Box& cells) { return coarsened(cells, ratio); };
  for_each_sparse_part(index_, level, wanted, on_level, found_, [&](const Box& part) {
    std::int64_t cells_left = part.cells();
    for (const int source : found_) {
      // Most of a regrid's time is here. Written in place, a region takes a third as long.
      const Box& box = layout_[source].box;
      SourceRegion& region = search.sources.regions.emplace_back();
      std::int64_t cells = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t lo = std::max(part.lo[axis], box.lo[axis] * ratio[axis]);
        const std::int64_t hi = std::min(part.hi[axis], (box.hi[axis] + 1) * ratio[axis] - 1);
        region.image.lo[axis] = lo;
        region.image.hi[axis] = hi;
        region.cells.lo[axis] = search.image.first_for(axis, lo, hi);
        region.cells.hi[axis] = region.cells.lo[axis] + hi - lo;
        cells *= hi - lo + 1;
      }
      region.source = source;
      region.mirrored = search.image.mirrored;
      cells_left -= cells;
      if (source == search.skipped) search.sources.regions.pop_back();
    }
    if (cells_left == 0 || !rules_.coupled) return;
    left_over_.assign(1, part);
    for (const int source : found_) subtract(left_over_, refined(layout_[source].box, ratio));
    rest_.insert(rest_.end(), left_over_.begin(), left_over_.end());
  });
}

void SourceFinder::take_means_from(int level, const Box& wanted, const Search& search) {
  const Point ratio = ratios(level, search.level);
  const auto on_level = [&](const Box& cells) { return refined(cells, ratio); };
  for_each_sparse_part(index_, level, wanted, on_level, found_, [&](const Box& part) {
    left_over_.assign(1, part);
    for (const int source : found_) {
      const Box touched = coarsened(layout_[source].box, ratio);
      const Box whole = refined(touched, ratio) == layout_[source].box
                            ? touched
                            : whole_coarse_cells(layout_[source].box, ratio);
      for (const Box& left : left_over_) {
        const Box held = intersection(left, whole);
        if (!held.empty())
          search.sources.regions.push_back(
              {search.image.cells_for(held), held, source, search.image.mirrored});
        if (whole == touched || !intersects(left, touched)) continue;
        std::vector<Box> partly_held{intersection(left, touched)};
        subtract(partly_held, held);
        for (const Box& cells : partly_held)
          for_each_point(cells, [&](const Point& cell) { take_parts(cell, level, search); });
      }
      subtract(left_over_, touched);
    }
    rest_.insert(rest_.end(), left_over_.begin(), left_over_.end());
  });
}

void SourceFinder::take_parts(const Point& cell, int first_level, const Search& search) const {
  const int finest = layout_.level_count() - 1;
  const Point own = search.image.cells_for({cell, cell}).lo;
  std::vector<SourcePart>& parts = search.sources.parts;
  const std::size_t first = parts.size();
  std::vector<Box> missing{refined({cell, cell}, ratios(search.level, first_level - 1))};
  for (int level = first_level; level <= finest && !missing.empty(); ++level) {
    const double volume = box_of_size(ratios(level, finest)).volume();
    for (Box& wanted : missing) wanted = refined(wanted, layout_.ratios(level));
    const Box all = refined({cell, cell}, ratios(search.level, level));
    for (const int source : index_.meeting(level, all)) {
      for (const Box& wanted : missing)
        if (const Box held = intersection(wanted, layout_[source].box); !held.empty())
          parts.push_back({own, held, source, search.image.mirrored, volume});
      subtract(missing, layout_[source].box);
    }
  }
  for (std::size_t n = first; n < parts.size(); ++n)
    parts[n].parts = static_cast<int>(parts.size() - first);
}

void SourceFinder::mark_possible_readers(int partition, std::vector<bool>& marks) {
  const Partition& read = layout_[partition];
  for (int level = 0; level < layout_.level_count(); ++level) {
    if (layout_.levels()[level].boxes == 0 || (level != read.level && !rules_.coupled)) continue;
    const Point& ratio = ratios(level, read.level);
    Box near = grown(level < read.level ? coarsened(read.box, ratio) : refined(read.box, ratio),
                     rules_.widths);
    if (rules_.prolongation != Prolongation::constant && level > 0) {
      // A slope reads the cell beside a parent, which may be on any coarser level. Rounded to level
      // 0, that range is the same for many fine boxes, and is searched once.
      near = refined(grown(coarsened(near, ratios(0, level)), 1, layout_.dimensions()),
                     ratios(0, level));
      if (!searched_.insert({level, near.lo, near.hi}).second) continue;
    }
    // Walls need no search: a box reads through one only cells within its ghosts' width.
    HaloRules wrapping;
    wrapping.periodic = rules_.periodic;
    find_images(near, domains_[level], wrapping, images_);
    for (const Image& image : images_) {
      index_.find(level, image.inside, limits::partitions, found_);
      for (const int reader : found_) marks[reader] = true;
    }
  }
}

}  // namespace partita::detail
