// One round of a halo: pack what other ranks need, fill what this rank can by itself, and fill the
// rest from the messages. A fill is one round, and averaging down is one for each coarse level.
#pragma once

#include <map>

#include "partita/halo/field.hpp"
#include "partita/halo/region_table.hpp"
#include "partita/halo/transfer.hpp"

namespace partita::detail {

// The ranks that an exchange runs on.
struct ExchangeRanks {
  std::shared_ptr<Communicator> communicator;  // null without MPI
  bool staged = false;

  // So that they are told if this rank fails.
  void add_neighbours(const ExchangePlan& plan) const {
    for (const auto* messages : {&plan.sent, &plan.received})
      for (const BufferStretch& message : *messages) communicator->neighbours.insert(message.rank);
  }
};

struct StageTables {
  const ExchangeStage* plan = nullptr;
  RegionTable regions;
  Array<SplitCell> split_cells;
  RegionTable slopes;
};

class ExchangeBuffer;

class HaloExchange {
 public:
  // With `mesh`, whose Views it fills, a host takes them in the order of space.
  HaloExchange(const Space& space, ExchangePlan given, const OwnedLayout* mesh = nullptr);
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;
  ~HaloExchange();

  // Tables for one of the plan's stages. Without `mesh` they can be launched View by View.
  StageTables tables_of(const Space& space, const ExchangeStage& stage,
                        const OwnedLayout* mesh = nullptr) const;

  // Made on the first call for each size of cell, and then kept.
  ExchangeBuffer& buffer_for(const Space& space, const Contents& contents,
                             const ExchangeRanks& ranks);

  const ExchangePlan plan;
  const TiledShapes shapes;
  const Array<SplitCell::Part> split_parts;
  const Array<std::uint8_t> masks;
  const Array<BufferBlock> buffer_blocks;
  const StageTables pack;
  const StageTables local;
  const StageTables unpack;

 private:
  std::map<std::int64_t, std::unique_ptr<ExchangeBuffer>> buffers_;
};

// The mirrors and patches of fields of one size.
class ExchangeBuffer {
 public:
  ExchangeBuffer(const Space& space, const HaloExchange& exchange, std::int64_t bytes_per_cell,
                 const ExchangeRanks& ranks);

  const BufferBytes& bytes() const { return bytes_; }

  // As those of Transfer. They do nothing if the exchange has no messages.
  void post(const Instance& instance, Contents contents);
  void wait(const Instance& instance);

 private:
  std::int64_t exchange_number_;
  Array<std::byte> memory_;
  BufferBytes bytes_;
  std::optional<Transfer> transfer_;
};

}  // namespace partita::detail
