#include "miniapp/backend/transfer.hpp"

namespace partita {
namespace {

void copy(const Instance& instance, const ranks::Buffer& to, const ranks::Buffer& from) {
  for (int row = 0; row < to.rows; ++row)
    copy_doubles(instance, to.data + row * to.stride, from.data + row * from.stride, to.length);
}

}  // namespace

Transfer::Transfer(const std::vector<ranks::Buffer>& sent,
                   const std::vector<ranks::Buffer>& received, bool staged)
    : sent_(legs_of(sent, staged)), received_(legs_of(received, staged)) {}

std::vector<Transfer::Leg> Transfer::legs_of(const std::vector<ranks::Buffer>& buffers,
                                             bool staged) {
  std::vector<Leg> legs;
  for (const ranks::Buffer& buffer : buffers) {
    Leg& leg = legs.emplace_back(Leg{buffer, buffer, nullptr});
    if (!staged) continue;
    leg.staging = pinned_doubles(buffer.rows * buffer.length);
    leg.carried.data = leg.staging.get();
    leg.carried.stride = buffer.length;
  }
  return legs;
}

std::vector<ranks::Buffer> Transfer::carried(const std::vector<Leg>& legs) {
  std::vector<ranks::Buffer> buffers;
  buffers.reserve(legs.size());
  for (const Leg& leg : legs) buffers.push_back(leg.carried);
  return buffers;
}

void Transfer::post(const Instance& instance) {
  for (const Leg& leg : sent_)
    if (leg.staging) copy(instance, leg.carried, leg.device);
  finish_queued_work(instance);
  messages_.post();
}

void Transfer::wait(const Instance& instance) {
  messages_.wait();
  for (const Leg& leg : received_)
    if (leg.staging) copy(instance, leg.device, leg.carried);
}

}  // namespace partita
