// Finds the boxes that give cells their values: on the cells' own level if it can, then on the
// nearest coarser one, and then on finer ones.
#pragma once

#include <set>

#include "partitions/box_index.hpp"
#include "partitions/exchange/images.hpp"

namespace partita::detail {

// Disjoint boxes that hold the ghost cells. With corners they hold `box` itself too.
std::vector<Box> ghost_cover(const Box& box, const Point& widths, bool corners);

// The first axis along which `ghosts` lie beyond `box`. The two must not meet.
int axis_beyond(const Box& box, const Box& ghosts);

// Cells whose image lies in one box, over it or under it.
struct SourceRegion {
  Box cells;
  Box image;  // on the level of the cells
  int source;
  Mirrored mirrored;
};

// One box's share in a cell that lies over several finer ones. A cell's parts follow each other.
struct SourcePart {
  Point cell;
  Box children;
  int source;
  Mirrored mirrored;
  double child_volume;  // a whole number, so that a mean of equal values is exact
  int parts = 0;        // of this cell
};

struct Sources {
  std::vector<SourceRegion> regions;
  std::vector<SourcePart> parts;
  std::vector<Box> missing;  // cells that have no value; only listed if levels are coupled
};

// It keeps its lists between calls, since allocating them would cost more than the search.
class SourceFinder {
 public:
  SourceFinder(const Layout& layout, const BoxIndex& index, const HaloRules& rules);

  // These replace what `sources` holds.
  void find(const Box& cells, int level, Sources& sources);
  void find_ghosts(int partition, Sources& sources);

  // Marks every partition whose ghost cells read this one, and some whose do not. Every call must
  // be given the same marks.
  void mark_possible_readers(int partition, std::vector<bool>& marks);

  const Layout& layout() const { return layout_; }
  const HaloRules& rules() const { return rules_; }
  const std::vector<Image>& images_of(const Box& cells, int level);

  // Between two levels, whichever is the finer.
  const Point& ratios(int level, int other) const {
    return ratios_[level * layout_.level_count() + other];
  }

 private:
  struct Search {
    const Image& image;
    int level;
    int skipped;  // the partition whose own cells are not wanted, if any
    Sources& sources;
  };

  void add_sources(const Box& cells, int level, int skipped, Sources& sources);
  void take_from(int level, const Box& wanted, const Search& search);
  void take_means_from(int level, const Box& wanted, const Search& search);
  void take_parts(const Point& cell, int first_level, const Search& search) const;

  const Layout& layout_;
  const BoxIndex& index_;
  HaloRules rules_;
  std::vector<Box> domains_;
  std::vector<Point> ratios_;

  std::set<std::tuple<int, Point, Point>> searched_;  // for readers
  std::vector<Image> images_;
  std::vector<int> found_;
  std::vector<Box> wanted_, rest_, left_over_;
};

}  // namespace partita::detail
