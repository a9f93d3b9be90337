#include "partita/halo/exchange.hpp"

namespace partita::detail {

HaloExchange::HaloExchange(const Space& space, ExchangePlan given, const OwnedLayout* mesh)
    : plan(std::move(given)),
      shapes(space, plan),
      split_parts(for_kernels(space, "parts of cells", plan.split_parts)),
      masks(for_kernels(space, "masks of patches", plan.masks)),
      buffer_blocks(for_kernels(space, "blocks of a buffer", plan.buffer_blocks)),
      pack(tables_of(space, plan.pack)),
      local(tables_of(space, plan.local, mesh)),
      unpack(tables_of(space, plan.unpack, mesh)) {}

HaloExchange::~HaloExchange() = default;

StageTables HaloExchange::tables_of(const Space& space, const ExchangeStage& stage,
                                    const OwnedLayout* mesh) const {
  return {&stage,
          {space, stage.regions, shapes, mesh},
          for_kernels(space, "cells over several boxes", stage.split_cells.items),
          {space, stage.slopes, shapes, nullptr}};
}

ExchangeBuffer& HaloExchange::buffer_for(const Space& space, const Contents& contents,
                                         const ExchangeRanks& ranks) {
  std::unique_ptr<ExchangeBuffer>& buffer = buffers_[contents.bytes_per_cell];
  if (!buffer)
    buffer = std::make_unique<ExchangeBuffer>(space, *this, contents.bytes_per_cell, ranks);
  return *buffer;
}

ExchangeBuffer::ExchangeBuffer(const Space& space, const HaloExchange& exchange,
                               std::int64_t bytes_per_cell, const ExchangeRanks& ranks)
    : exchange_number_(exchange.plan.number) {
  const ExchangePlan& plan = exchange.plan;
  if (plan.buffer_cells == 0) return;
  // Zeroed, since a message's last few cells are padding.
  memory_ = Array<std::byte>(Kokkos::view_alloc(space, "partita::halo buffer"),
                             plan.buffer_cells * bytes_per_cell);
  bytes_ = {exchange.buffer_blocks.data(), memory_.data(), bytes_per_cell};
  if (!plan.has_messages()) return;
  const auto owner = std::make_shared<Array<std::byte>>(memory_);
  const auto placed = [&](const std::vector<BufferStretch>& messages) {
    std::vector<MessageBuffer> buffers;
    buffers.reserve(messages.size());
    for (const BufferStretch& message : messages)
      buffers.push_back({message.rank, memory_.data() + message.cells_before * bytes_per_cell,
                         static_cast<std::size_t>(message.cells * bytes_per_cell), 1, 0, owner});
    return buffers;
  };
  transfer_.emplace(*ranks.communicator, placed(plan.sent), placed(plan.received), ranks.staged);
}

void ExchangeBuffer::post(const Instance& instance, Contents contents) {
  Digest digest;
  digest.add(exchange_number_);
  digest.add(static_cast<std::int64_t>(contents.digest));
  contents.digest = digest.value();
  if (transfer_) transfer_->post(instance, contents);
}

void ExchangeBuffer::wait(const Instance& instance) {
  if (transfer_) transfer_->wait(instance);
}

}  // namespace partita::detail
