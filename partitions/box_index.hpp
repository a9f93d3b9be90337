// Finds the boxes that meet a region without trying them all.
#pragma once

#include "partitions/layout.hpp"

namespace partita {

// A level of equal blocks is a lattice, in which they are looked up. Any other has a
// bounding-volume tree, which stays fast when one huge box lies among tiny ones.
class BoxIndex {
 public:
  struct Lattice {
    Box bounds;
    Point block{};
    Box grid;
    std::vector<int> slots;  // the partition at each point of the grid, or -1

    Box blocks_of(const Box& cells) const {
      return coarsened(shifted(cells, negated(bounds.lo)), block);
    }
  };

  explicit BoxIndex(const Layout& layout);

  // The partitions of `level` that intersect `region`, in ascending order.
  std::vector<int> meeting(int level, const Box& region) const;

  // The same in the index's own order. It returns false as soon as there are more than `most`.
  bool find(int level, const Box& region, std::size_t most, std::vector<int>& found) const;

  // No two boxes of a lattice overlap.
  bool is_lattice(int level) const { return !lattice(level).slots.empty(); }
  const Lattice& lattice(int level) const { return levels_[level].lattice; }

 private:
  struct Entry {
    Box box;
    int partition;
  };

  // Nodes are stored depth first; `skip` is the first node after this one's subtree.
  struct Node {
    Box bounds;
    int first;
    int last;
    int skip;
  };

  struct LevelIndex {
    Lattice lattice;
    std::vector<Entry> entries;
    std::vector<Node> nodes;

    void make_tree(int first, int last);
  };

  std::vector<LevelIndex> levels_;
};

}  // namespace partita
