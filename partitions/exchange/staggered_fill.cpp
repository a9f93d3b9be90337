#include "partitions/exchange/fill.hpp"
#include "partitions/exchange/sparse_parts.hpp"
#include "partitions/exchange/value_planner.hpp"

namespace partita::detail {
namespace {

// Neighbouring boxes both hold the faces between them, so sources overlap, and the first one wins.
class StaggeredPlanner {
 public:
  StaggeredPlanner(const OwnedLayout& mesh, const HaloRules& rules)
      : mesh_(mesh),
        rules_(rules),
        domains_(mesh.layout.domains()),
        builder_(mesh.rank, mesh.views) {}

  void add_ghosts(int partition) {
    const int level = mesh_.layout[partition].level;
    const Box own = rules_.indices_of(mesh_.layout[partition].box);
    std::vector<Box> ghosts = ghost_cover(own, rules_.widths, rules_.corners);
    subtract(ghosts, own);
    builder_.begin(mesh_.holders[partition]);
    for (const Box& some : ghosts) {
      find_images(some, domains_[level], rules_, images_);
      for (const Image& image : images_)
        for_each_sparse_part(
            mesh_.index, level, image.inside, [&](const Box& part) { return cells_beside(part); },
            found_, [&](const Box& part) { add_part(partition, image, part); });
    }
  }

  ExchangePlan finish() && { return std::move(builder_).finish(); }

 private:
  struct Source {
    int partition;
    Point shift;  // from an index inside the domain to the same face of this box

    bool operator<(const Source& other) const {
      return std::tie(partition, shift) < std::tie(other.partition, other.shift);
    }
  };

  Box cells_beside(Box indices) const {
    for (int axis = 0; axis < 3; ++axis) indices.lo[axis] -= rules_.staggered[axis];
    return indices;
  }

  // Along a periodic axis, the domain's last face is its first one again.
  std::vector<Source> sources_of(const Box& part, int level) const {
    Box wraps{};
    for (int axis = 0; axis < 3; ++axis)
      if (rules_.periodic[axis] && part.lo[axis] == domains_[level].lo[axis])
        wraps.hi[axis] = rules_.staggered[axis];
    std::vector<Source> sources;
    for_each_point(wraps, [&](const Point& times) {
      const Point shift = product(times, domains_[level].extents());
      for (const int partition :
           times == Point{} ? found_
                            : mesh_.index.meeting(level, cells_beside(shifted(part, shift))))
        sources.push_back({partition, shift});
    });
    std::sort(sources.begin(), sources.end());
    return sources;
  }

  void add_part(int reader, const Image& image, const Box& part) {
    std::vector<Box> wanted{part};
    for (const auto& [source, shift] : sources_of(part, mesh_.layout[reader].level)) {
      const Box held = shifted(rules_.indices_of(mesh_.layout[source].box), negated(shift));
      for (const Box& rest : wanted) {
        if (!intersects(rest, held)) continue;
        for (const Box& piece : box_pieces(intersection(rest, held)))
          builder_.add({mesh_.holders[reader], image.cells_for(piece), mesh_.holders[source],
                        shifted(piece, shift), RegionShape::Kind::copy, Point{1, 1, 1}, Point{},
                        image.mirrored});
      }
      subtract(wanted, held);
    }
  }

  const OwnedLayout& mesh_;
  const HaloRules& rules_;
  std::vector<Box> domains_;
  ExchangeBuilder builder_;
  std::vector<Image> images_;
  std::vector<int> found_;
};

}  // namespace

ExchangePlan plan_staggered_fill(const OwnedLayout& mesh, const HaloRules& rules) {
  HaloRules wider = rules;  // a box holds one face more than it has cells
  for (int axis = 0; axis < 3; ++axis) wider.widths[axis] += rules.staggered[axis];
  SourceFinder finder(mesh.layout, mesh.index, wider);
  const std::vector<bool> needed = boxes_to_plan(mesh, finder);
  StaggeredPlanner planner(mesh, rules);
  for (int p = 0; p < mesh.layout.size(); ++p)
    if (needed[p]) planner.add_ghosts(p);
  return std::move(planner).finish();
}

}  // namespace partita::detail
