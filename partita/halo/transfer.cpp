#include "partita/halo/transfer.hpp"

namespace partita::detail {
namespace {

void copy(const Instance& instance, const MessageBuffer& to, const MessageBuffer& from) {
  for (int row = 0; row < to.rows; ++row)
    copy_bytes(instance, to.data + row * to.stride, from.data + row * from.stride, to.bytes);
}

}  // namespace

Transfer::Transfer(Communicator& communicator, const std::vector<MessageBuffer>& sent,
                   const std::vector<MessageBuffer>& received, bool staged)
    : sent_(legs_of(sent, staged)),
      received_(legs_of(received, staged)),
      messages_(communicator.messages(carried(sent_), carried(received_))) {}

std::vector<Transfer::Leg> Transfer::legs_of(const std::vector<MessageBuffer>& buffers,
                                             bool staged) {
  std::vector<Leg> legs;
  for (const MessageBuffer& buffer : buffers) {
    Leg& leg = legs.emplace_back(Leg{buffer, buffer});
    if (!staged) continue;
    const std::shared_ptr<std::byte[]> staging = pinned_bytes(buffer.rows * buffer.bytes);
    leg.carried.owner = staging;
    leg.carried.data = staging.get();
    leg.carried.stride = buffer.bytes;
  }
  return legs;
}

std::vector<MessageBuffer> Transfer::carried(const std::vector<Leg>& legs) {
  std::vector<MessageBuffer> buffers;
  buffers.reserve(legs.size());
  for (const Leg& leg : legs) buffers.push_back(leg.carried);
  return buffers;
}

void Transfer::post(const Instance& instance, const Contents& contents) {
  for (const Leg& leg : sent_)
    if (leg.is_staged()) copy(instance, leg.carried, leg.device);
  finish_queued_work(instance);
  messages_->post(contents);
}

void Transfer::wait(const Instance& instance) {
  messages_->wait();
  for (const Leg& leg : received_)
    if (leg.is_staged()) copy(instance, leg.device, leg.carried);
}

}  // namespace partita::detail
