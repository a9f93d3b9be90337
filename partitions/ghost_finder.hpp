// Finds which boxes hold one box's ghost cells. plan_halos is the way to use it.
#pragma once

#include "partitions/box_index.hpp"
#include "partitions/halo_regions.hpp"

namespace partita::detail {

// Disjoint boxes that hold the ghost cells. With corners they hold `box` itself too.
std::vector<Box> ghost_cover(const Box& box, const Point& widths, bool corners);

// The first axis along which `ghosts` lie beyond `box`. The two must not meet.
int axis_beyond(const Box& box, const Box& ghosts);

struct GhostsOfBox {
  std::vector<GhostRegion> regions;
  std::vector<FineGhostRegion> fine_regions;
};

class GhostFinder {
 public:
  GhostFinder(const Layout& layout, const HaloRules& rules);

  GhostsOfBox ghosts_of(int partition) const;
  std::vector<CoveredRegion> covered_in(int partition) const;

  // Every partition that reads this one, and some that do not. One may stand several times.
  std::vector<int> possible_readers(int partition) const;

 private:
  // One box's ghost cells in one periodic image of the domain.
  struct Search {
    int partition;
    Point wraps;
    std::vector<Box> missing;  // with `wraps` added
    GhostsOfBox& found;
  };

  template <class Visit>
  void for_each_image(const Box& region, int level, const Visit& visit) const;

  void take_from(int level, Search& search) const;
  void take_means_from(int level, Search& search) const;
  void take_mean_of_parts(const Point& cell, int first_level, Search& search) const;

  const Layout& layout_;
  HaloRules rules_;
  Point widths_;
  BoxIndex index_;
  std::vector<Box> domains_;
};

}  // namespace partita::detail
