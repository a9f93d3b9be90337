// One round of a halo: pack what other ranks need, fill what this rank can by itself, and fill the
// rest from the messages. A fill is one round, and averaging down is one for each coarse level.
#pragma once

#include <map>

#include "partita/detail/region_table.hpp"
#include "partita/detail/transfer.hpp"
#include "partitions/halo_plan.hpp"

namespace partita::detail {

// All messages lie in one buffer. A message holds one component of all its mirrors after another.
struct MirrorPlace {
  std::int64_t cells_before_message;
  std::int64_t cells_of_message;
  std::int64_t first;  // within a component of the message
  int row;
  int plane;
};

struct MessageBytes {
  const MirrorPlace* mirrors = nullptr;
  std::byte* bytes = nullptr;
  std::int64_t bytes_per_cell = 0;  // of all components of all fields
};

// A ghost cell that lies over several finer boxes.
struct SplitCell {
  struct Part {
    BlockCell from;
    int extent[3];
    double cell_volume;
  };

  BlockCell to;
  int first_part;
  int end_part;
};

// Each message's cells are a multiple of this, which aligns every field in it.
constexpr int message_alignment = 16;

class HaloExchange {
 public:
  // Move-only: Kokkos 4's Views do not move noexcept, so a std::vector would try to copy it.
  HaloExchange() = default;
  HaloExchange(HaloExchange&&) = default;
  HaloExchange& operator=(HaloExchange&&) = default;

  // `views` has an entry for each partition of the plan.
  static HaloExchange of_ghosts(const Space& space, const HaloPlan& plan,
                                const std::vector<HaloBlock>& views);
  static HaloExchange of_covered_cells(const Space& space, const HaloPlan& plan,
                                       const std::vector<HaloBlock>& views, const Layout& layout,
                                       int level);

  bool has_messages() const { return !sent_.empty() || !received_.empty(); }
  std::vector<int> neighbours() const;
  const Array<MirrorPlace>& mirrors() const { return mirrors_; }
  bool takes_means() const {
    return local.takes_means || unpack.takes_means || split_cells.size() > 0;
  }

  struct Buffer {
    Array<std::byte> bytes;
    MessageBytes messages;
    Transfer transfer;
  };

  // Made on the first call for each size of cell, and then kept.
  Buffer& buffer_for(const Space& space, std::int64_t bytes_per_cell, Communicator& communicator,
                     bool staged);

  std::size_t number = 0;  // of the plan's exchange
  RegionTable pack;
  RegionTable local;
  RegionTable unpack;
  Array<SplitCell> split_cells;
  Array<SplitCell::Part> split_parts;

 private:
  class Builder;

  struct MessageCells {
    int rank;
    std::int64_t before;
    std::int64_t count;
  };

  Array<MirrorPlace> mirrors_;
  std::vector<MessageCells> sent_;
  std::vector<MessageCells> received_;
  std::int64_t buffer_cells_ = 0;
  std::map<std::int64_t, Buffer> buffers_;
};

}  // namespace partita::detail
