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

  // The message is in the program's own order of axes, so the layout is swapped back to make it.
  std::optional<std::string> obstacle_to_coupling() const {
    if (!partita::obstacle_to_coupling(layout)) return std::nullopt;
    return partita::obstacle_to_coupling(order.of(layout));
  }
};

}  // namespace partita::detail
