#pragma once

#include "partitions/box_index.hpp"
#include "partitions/exchange/builder.hpp"
#include "partitions/exchange/loop_order.hpp"

namespace partita::detail {

// All ranks' boxes, and the Views that hold them.
struct OwnedLayout {
  Layout layout;
  std::vector<Holder> holders;  // of each partition
  int rank = 0;
  int views = 0;  // of this rank
  BoxIndex index{layout};
  LoopOrder order = {};  // that it has been put in

  bool owns(int partition) const { return holders[partition].rank == rank; }
};

}  // namespace partita::detail
