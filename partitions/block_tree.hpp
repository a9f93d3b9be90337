// A mesh of equal blocks, of which any may be split in two along each axis. Only leaves are boxes.
#pragma once

#include "partitions/layout.hpp"

namespace partita::detail {

inline Point ancestor_of(const Point& location, int levels) {
  return {location[0] >> levels, location[1] >> levels, location[2] >> levels};
}

// Returns whether all were distinct.
inline bool sort_distinct(std::vector<Point>& locations) {
  const std::size_t count = locations.size();
  std::sort(locations.begin(), locations.end());
  locations.erase(std::unique(locations.begin(), locations.end()), locations.end());
  return locations.size() == count;
}

struct BlockMesh {
  int dimensions = 1;
  Point roots{1, 1, 1};  // the blocks of level 0
  Point block{1, 1, 1};  // the cells of any block
  Point corner{};        // the lowest cell of level 0
  std::array<bool, 3> periodic{};
  std::array<bool, 2> polar{};  // at each end of j: blocks half a turn apart along k are neighbours

  // Throws InputError if the level's indices would pass the limit.
  Point blocks_on(int level, const Origin& origin) const;
  Box cells_of(int level, const Point& location) const;
  Point children() const { return refined({}, 2, dimensions).extents(); }

  // With the domain, and no boxes yet.
  Layout empty_layout(const Origin& origin) const;
};

class BlockTree {
 public:
  // This and the others throw InputError as soon as the leaves are too many.
  BlockTree(const BlockMesh& mesh, Origin origin);

  // Splits what it takes for these blocks of `level` to exist.
  void require(int level, const Box& locations, const Origin& origin);

  // Splits these blocks of `level`, which must be sorted and distinct.
  void split(int level, const std::vector<Point>& locations, const Origin& origin);

  // Splits more, until neighbours differ by at most one level. The leaves are in Z-order.
  Layout balanced_leaves() &&;

 private:
  std::vector<Point> parents_of_neighbours(int level) const;
  void add_leaves(int level, const Point& location, Layout& layout) const;

  BlockMesh mesh_;
  Origin origin_;
  double leaves_;
  std::vector<std::vector<Point>> split_;  // on each level, sorted
};

struct ListedBlock {
  int level;
  Point location;
  Origin origin;
  std::optional<double> cost = {};
};

// The blocks of level 0 that it takes to hold these.
Point roots_of(const std::vector<ListedBlock>& blocks, int dimensions);

// Throws InputError unless the blocks add up to the whole mesh.
Layout layout_of(const BlockMesh& mesh, const std::vector<ListedBlock>& blocks,
                 const Origin& origin);

}  // namespace partita::detail
