#include "partita/detail/halo_exchange.hpp"

namespace partita::detail {

class HaloExchange::Builder {
 public:
  // `number` is that of the plan's exchange.
  Builder(const HaloPlan& plan, const std::vector<HaloBlock>& views, std::size_t number)
      : plan_(plan), views_(views), places_(plan.mirrors.size()) {
    exchange_.number = number;
    if (plan.exchanges.empty()) return;
    for (const Message& message : plan.exchanges[number].sent) {
      exchange_.sent_.push_back(place(message));
      for (int n = message.first; n < message.last; ++n)
        pack_.add_copy(block(n), mirror(n).cells, block(mirror(n).packed_from));
    }
    for (const Message& message : plan.exchanges[number].received)
      exchange_.received_.push_back(place(message));
  }

  void reserve(std::size_t regions) { local_.reserve(regions); }

  void add(int partition, const GhostRegion& region) {
    table_for(region.source)
        .add_copy(block(partition), region.cells, block(region.source), region.wraps,
                  region.ratios);
  }

  void add(int partition, const FineGhostRegion& region) {
    if (region.run_length == 1)
      return table_for(region.source).add_mean(block(partition), region, block(region.source));
    const auto parts = static_cast<int>(split_parts_.size());
    if (split_cells_.empty() || split_cells_.back().end_part == parts)
      split_cells_.push_back(
          {block(partition).at(region.cells.lo), parts, parts + region.run_length});
    SplitCell::Part part{block(region.source).at(region.children.lo), {}, region.child_volume};
    for (int axis = 0; axis < 3; ++axis)
      part.extent[axis] = static_cast<int>(region.children.extent(axis));
    split_parts_.push_back(part);
  }

  HaloExchange build(const Space& space) && {
    exchange_.pack = std::move(pack_).build(space);
    exchange_.local = std::move(local_).build(space);
    exchange_.unpack = std::move(unpack_).build(space);
    if (exchange_.has_messages()) exchange_.mirrors_ = copy_to(space, "halo mirrors", places_);
    if (!split_cells_.empty()) {
      exchange_.split_cells = copy_to(space, "halo cells over several boxes", split_cells_);
      exchange_.split_parts = copy_to(space, "halo parts of cells", split_parts_);
    }
    return std::move(exchange_);
  }

 private:
  int view_count() const { return static_cast<int>(views_.size()); }
  const Mirror& mirror(int source) const { return plan_.mirrors[source - view_count()]; }
  RegionTableBuilder& table_for(int source) { return source < view_count() ? local_ : unpack_; }

  HaloBlock block(int source) const {
    return source < view_count() ? views_[source]
                                 : HaloBlock{~(source - view_count()), mirror(source).cells.lo};
  }

  MessageCells place(const Message& message) {
    std::int64_t cells = 0;
    for (int n = message.first; n < message.last; ++n) cells += mirror(n).cells.cells();
    const MessageCells placed{message.rank, exchange_.buffer_cells_,
                              ceil_div(cells, message_alignment) * message_alignment};
    exchange_.buffer_cells_ += placed.count;
    std::int64_t first = 0;
    for (int n = message.first; n < message.last; ++n) {
      const Box& box = mirror(n).cells;
      places_[n - view_count()] = {placed.before, placed.count, first,
                                   static_cast<int>(box.extent(0)),
                                   static_cast<int>(box.extent(0) * box.extent(1))};
      first += box.cells();
    }
    return placed;
  }

  const HaloPlan& plan_;
  const std::vector<HaloBlock>& views_;
  HaloExchange exchange_;
  RegionTableBuilder pack_;
  RegionTableBuilder local_;
  RegionTableBuilder unpack_;
  std::vector<MirrorPlace> places_;
  std::vector<SplitCell> split_cells_;
  std::vector<SplitCell::Part> split_parts_;
};

HaloExchange HaloExchange::of_ghosts(const Space& space, const HaloPlan& plan,
                                     const std::vector<HaloBlock>& views) {
  Builder builder(plan, views, 0);
  std::size_t regions = 0;
  for (const std::vector<GhostRegion>& of_box : plan.ghosts) regions += of_box.size();
  builder.reserve(regions);
  for (int p = 0; p < static_cast<int>(views.size()); ++p) {
    for (const GhostRegion& region : plan.ghosts[p]) builder.add(p, region);
    for (const FineGhostRegion& region : plan.fine_ghosts[p]) builder.add(p, region);
  }
  return std::move(builder).build(space);
}

HaloExchange HaloExchange::of_covered_cells(const Space& space, const HaloPlan& plan,
                                            const std::vector<HaloBlock>& views,
                                            const Layout& layout, int level) {
  Builder builder(plan, views, 1 + level);
  const Point ratios = layout.ratios(level + 1);
  for (const int p : layout.partitions_on(level))
    for (const CoveredRegion& region : plan.covered[p])
      builder.add(p, FineGhostRegion{region.cells, refined(region.cells, ratios), region.fine});
  return std::move(builder).build(space);
}

std::vector<int> HaloExchange::neighbours() const {
  std::vector<int> ranks;
  for (const auto* messages : {&sent_, &received_})
    for (const MessageCells& message : *messages) ranks.push_back(message.rank);
  return ranks;
}

HaloExchange::Buffer& HaloExchange::buffer_for(const Space& space, std::int64_t bytes_per_cell,
                                               Communicator& communicator, bool staged) {
  if (const auto known = buffers_.find(bytes_per_cell); known != buffers_.end())
    return known->second;
  // Zeroed, since a message's last few cells are padding.
  const Array<std::byte> bytes(Kokkos::view_alloc(space, "partita::halo messages"),
                               buffer_cells_ * bytes_per_cell);
  const auto owner = std::make_shared<Array<std::byte>>(bytes);
  const auto placed = [&](const std::vector<MessageCells>& messages) {
    std::vector<MessageBuffer> buffers;
    buffers.reserve(messages.size());
    for (const MessageCells& message : messages)
      buffers.push_back({message.rank, bytes.data() + message.before * bytes_per_cell,
                         static_cast<std::size_t>(message.count * bytes_per_cell), 1, 0, owner});
    return buffers;
  };
  return buffers_
      .emplace(bytes_per_cell, Buffer{bytes,
                                      {mirrors_.data(), bytes.data(), bytes_per_cell},
                                      {communicator, placed(sent_), placed(received_), staged}})
      .first->second;
}

}  // namespace partita::detail
