// Finds the boxes that meet a region without trying them all.
#pragma once

#include "partitions/layout.hpp"

namespace partita {

// A bounding-volume tree for each level. Unlike uniform bins, it stays fast when one huge box lies
// among tiny ones.
class BoxIndex {
 public:
  explicit BoxIndex(const Layout& layout);

  // The partitions of `level` that intersect `region`, in ascending order.
  std::vector<int> meeting(int level, const Box& region) const;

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

  void build(int first, int last);

  std::vector<Entry> entries_;
  std::vector<Node> nodes_;
  std::vector<int> roots_;  // one for each level, and the end
};

}  // namespace partita
