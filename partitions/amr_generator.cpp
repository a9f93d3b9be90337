#include "partitions/amr_generator.hpp"

#include <cmath>
#include <set>

namespace partita {
namespace {

struct LastAxisFirst {
  bool operator()(const Point& a, const Point& b) const {
    return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
  }
};

// A level is built from blocks of `block` cells a side; these are their coordinates.
using Blocks = std::set<Point, LastAxisFirst>;

// Whether the shape's surface passes through `blocks`, each of which is `width` wide.
bool crosses(const Shape& shape, const Box& blocks, double width, int dimensions) {
  double least = 0;
  double most = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double low = std::fma(static_cast<double>(blocks.lo[axis]), width, -shape.point[axis]);
    const double high =
        std::fma(static_cast<double>(blocks.hi[axis] + 1), width, -shape.point[axis]);
    if (shape.kind == Shape::Kind::sphere) {
      const double nearest = std::clamp(0.0, low, high);
      const double farthest = std::max(-low, high);
      least = std::fma(nearest, nearest, least);
      most = std::fma(farthest, farthest, most);
    } else {
      const double normal = shape.normal[axis];
      least = std::fma(normal, normal > 0 ? low : high, least);
      most = std::fma(normal, normal > 0 ? high : low, most);
    }
  }
  const double surface = shape.radius * shape.radius;
  return least <= surface && surface <= most;
}

// Bisects the domain, so that the cost follows the surface and not the volume.
void tag_surface(const Shape& shape, const Box& domain, int dimensions, const Origin& origin,
                 std::vector<Point>& tagged) {
  const Point sides = domain.extents();
  const double width = 1 / static_cast<double>(*std::max_element(sides.begin(), sides.end()));
  std::vector<Box> pending{domain};
  while (!pending.empty()) {
    const Box box = pending.back();
    pending.pop_back();
    if (!crosses(shape, box, width, dimensions)) continue;
    if (box.lo == box.hi) {
      tagged.push_back(box.lo);
      require_partitions_within_limit(static_cast<double>(tagged.size()), origin);
      continue;
    }
    const int axis = detail::longest_axis(box);
    const auto [low, high] = detail::cut_in_two(box, axis, box.extent(axis) / 2);
    pending.insert(pending.end(), {high, low});
  }
}

// Removes from `blocks` a box that starts at the first of them and has random sides.
Box take_box(Blocks& blocks, std::int64_t longest, int dimensions, Random& random) {
  Box box{*blocks.begin(), *blocks.begin()};
  for (int axis = 0; axis < dimensions; ++axis) {
    for (auto side = random.between(1, longest); side > 1; --side) {
      bool available = true;
      for_each_point(beyond_face(box, axis, +1, 1),
                     [&](const Point& block) { available = available && blocks.count(block) > 0; });
      if (!available) break;
      box.hi[axis] += 1;
    }
  }
  for_each_point(box, [&](const Point& block) { blocks.erase(block); });
  return box;
}

}  // namespace

Layout amr_hierarchy(const AmrRecipe& recipe, Random& random, const Origin& origin) {
  const int dimensions = recipe.dimensions;
  Layout layout(dimensions);
  std::vector<Box> block_domains;
  Box domain = box_of_size(recipe.domain);
  for (int level = 0; level < recipe.levels; ++level) {
    if (level > 0 && !can_refine(domain, recipe.ratio))
      throw InputError(origin, "the finest level's indices pass the limit of 2^56");
    if (level > 0) domain = refined(domain, recipe.ratio, dimensions);
    layout.set_ratios(level, {recipe.ratio, recipe.ratio, recipe.ratio});
    layout.level(level).domain = domain;
    block_domains.push_back(coarsened(domain, recipe.block));
  }
  require_valid(block_domains[0], dimensions, origin);
  require_partitions_within_limit(static_cast<double>(block_domains[0].cells()), origin);

  std::vector<Blocks> tagged(recipe.levels);
  for_each_point(block_domains[0], [&](const Point& block) { tagged[0].insert(block); });
  for (int level = recipe.levels - 1; level > 0; --level) {
    std::vector<Point> surface;  // not yet a set, so that one too large is refused quickly
    for (const Shape& shape : recipe.shapes)
      tag_surface(shape, block_domains[level], dimensions, origin, surface);
    tagged[level].insert(surface.begin(), surface.end());
    for (const Point& block : tagged[level]) {
      const Box under = coarsened(grown({block, block}, 1, dimensions), recipe.ratio);
      for_each_point(intersection(under, block_domains[level - 1]),
                     [&](const Point& coarse) { tagged[level - 1].insert(coarse); });
    }
  }

  for (int level = 0; level < recipe.levels; ++level) {
    while (!tagged[level].empty()) {
      const Box blocks = take_box(tagged[level], recipe.longest / recipe.block, dimensions, random);
      layout.add(refined(blocks, recipe.block, dimensions), level, origin);
    }
  }
  return layout;
}

}  // namespace partita
