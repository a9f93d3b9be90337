#include "partitions/ghost_finder.hpp"

#include <numeric>

namespace partita::detail {
namespace {

Box hull_of(const std::vector<Box>& boxes) {
  return std::accumulate(boxes.begin(), boxes.end(), boxes.front(), hull);
}

// The coarse cells whose children all lie in `box`.
Box whole_coarse_cells(const Box& box, const Point& ratios) {
  return coarsened(grown(box, {1 - ratios[0], 1 - ratios[1], 1 - ratios[2]}), ratios);
}

}  // namespace

std::vector<Box> ghost_cover(const Box& box, const Point& widths, bool corners) {
  if (corners) return {grown(box, widths)};
  std::vector<Box> faces;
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

GhostFinder::GhostFinder(const Layout& layout, const HaloRules& rules)
    : layout_(layout),
      rules_(rules),
      widths_(product(rules.widths, grown({}, 1, layout.dimensions()).hi)),
      index_(layout),
      domains_(layout.domains()) {}

// Calls visit(part, wraps) with each part of `region` after `wraps` has moved it into the domain.
// A domain thinner than the ghosts wraps more than once.
template <class Visit>
void GhostFinder::for_each_image(const Box& region, int level, const Visit& visit) const {
  const Box& domain = domains_[level];
  Box images{};
  Box bounds = region;
  for (int axis = 0; axis < layout_.dimensions(); ++axis) {
    if (!rules_.periodic[axis]) continue;
    images.lo[axis] = floor_div(region.lo[axis] - domain.lo[axis], domain.extent(axis));
    images.hi[axis] = floor_div(region.hi[axis] - domain.lo[axis], domain.extent(axis));
    bounds.lo[axis] = domain.lo[axis];
    bounds.hi[axis] = domain.hi[axis];
  }
  for_each_point(images, [&](const Point& image) {
    const Point wraps = negated(product(image, domain.extents()));
    visit(intersection(shifted(region, wraps), bounds), wraps);
  });
}

GhostsOfBox GhostFinder::ghosts_of(int partition) const {
  const Box& box = layout_[partition].box;
  const int own = layout_[partition].level;
  const std::vector<Box> cover = ghost_cover(box, widths_, rules_.corners);
  GhostsOfBox found;
  for_each_image(grown(box, widths_), own, [&](const Box& part, const Point& wraps) {
    Search search{partition, wraps, {}, found};
    for (const Box& ghosts : cover)
      if (const Box wanted = intersection(shifted(ghosts, wraps), part); !wanted.empty())
        search.missing.push_back(wanted);
    take_from(own, search);
    if (!rules_.coupled) return;
    for (int level = own - 1; level >= 0; --level) take_from(level, search);
    for (int level = own + 1; level < layout_.level_count(); ++level)
      take_means_from(level, search);
  });
  return found;
}

void GhostFinder::take_from(int level, Search& search) const {
  if (search.missing.empty()) return;
  const Partition& reader = layout_[search.partition];
  const Point ratios = layout_.ratios_between(level, reader.level);
  const std::vector<int> sources =
      index_.meeting(level, coarsened(hull_of(search.missing), ratios));
  std::vector<GhostRegion>& regions = search.found.regions;
  if (regions.empty()) regions.reserve(sources.size());
  for (const Box& wanted : search.missing) {
    for (const int source : sources) {
      const Box held = intersection(wanted, refined(layout_[source].box, ratios));
      if (held.empty() || (source == search.partition && search.wraps == Point{})) continue;
      const Box cells = shifted(held, negated(search.wraps));
      regions.push_back({cells, search.wraps, ratios, source, axis_beyond(reader.box, cells)});
    }
  }
  if (rules_.coupled)
    for (const int source : sources) subtract(search.missing, refined(layout_[source].box, ratios));
}

void GhostFinder::take_means_from(int level, Search& search) const {
  if (search.missing.empty()) return;
  const Point ratios = layout_.ratios_between(layout_[search.partition].level, level);
  for (const int source : index_.meeting(level, refined(hull_of(search.missing), ratios))) {
    const Box touched = coarsened(layout_[source].box, ratios);
    for (const Box& wanted : search.missing) {
      if (!intersects(wanted, touched)) continue;
      std::vector<Box> partly_held{intersection(wanted, touched)};
      const Box held = intersection(wanted, whole_coarse_cells(layout_[source].box, ratios));
      if (!held.empty()) {
        search.found.fine_regions.push_back(
            {shifted(held, negated(search.wraps)), refined(held, ratios), source});
        subtract(partly_held, held);
      }
      for (const Box& cells : partly_held)
        for_each_point(cells, [&](const Point& cell) { take_mean_of_parts(cell, level, search); });
    }
    subtract(search.missing, touched);
  }
}

void GhostFinder::take_mean_of_parts(const Point& cell, int first_level, Search& search) const {
  const int own = layout_[search.partition].level;
  const Box ghost = shifted({cell, cell}, negated(search.wraps));
  std::vector<FineGhostRegion> parts;
  std::vector<Box> missing{refined({cell, cell}, layout_.ratios_between(own, first_level - 1))};
  for (int level = first_level; level < layout_.level_count() && !missing.empty(); ++level) {
    const double volume =
        box_of_size(layout_.ratios_between(level, layout_.level_count() - 1)).volume();
    for (Box& wanted : missing) wanted = refined(wanted, layout_.ratios(level));
    for (const int source : index_.meeting(level, hull_of(missing))) {
      for (const Box& wanted : missing) {
        const Box held = intersection(wanted, layout_[source].box);
        if (!held.empty()) parts.push_back({ghost, held, source, 1, volume});
      }
      subtract(missing, layout_[source].box);
    }
  }
  for (FineGhostRegion& part : parts) {
    part.run_length = static_cast<int>(parts.size());
    search.found.fine_regions.push_back(part);
  }
}

std::vector<CoveredRegion> GhostFinder::covered_in(int partition) const {
  const Partition& coarse = layout_[partition];
  std::vector<CoveredRegion> regions;
  const int level = coarse.level + 1;
  if (!rules_.coupled || level == layout_.level_count()) return regions;
  const Point ratios = layout_.ratios(level);
  for (const int fine : index_.meeting(level, refined(coarse.box, ratios)))
    regions.push_back({intersection(coarse.box, coarsened(layout_[fine].box, ratios)), fine});
  return regions;
}

std::vector<int> GhostFinder::possible_readers(int partition) const {
  const Partition& read = layout_[partition];
  std::vector<int> readers;
  for (int level = 0; level < layout_.level_count(); ++level) {
    if (layout_.levels()[level].boxes == 0 || (level != read.level && !rules_.coupled)) continue;
    const Box seen = level < read.level
                         ? coarsened(read.box, layout_.ratios_between(level, read.level))
                         : refined(read.box, layout_.ratios_between(read.level, level));
    for_each_image(grown(seen, widths_), level, [&](const Box& part, const Point& /*wraps*/) {
      const std::vector<int> near = index_.meeting(level, part);
      readers.insert(readers.end(), near.begin(), near.end());
    });
  }
  return readers;
}

}  // namespace partita::detail
