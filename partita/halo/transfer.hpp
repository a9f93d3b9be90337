// Carries buffers of device memory between ranks: as they are, or staged through the host.
#pragma once

#include "partita/backend/instance.hpp"
#include "partita/ranks/communicator.hpp"

namespace partita::detail {

class Transfer {
 public:
  Transfer(Communicator& communicator, const std::vector<MessageBuffer>& sent,
           const std::vector<MessageBuffer>& received, bool staged);

  // Waits for the work on `instance`, which must have packed what is sent.
  void post(const Instance& instance, const Contents& contents);

  // Later launches on `instance` find what was received.
  void wait(const Instance& instance);

 private:
  // A buffer, and where MPI finds it.
  struct Leg {
    MessageBuffer device;
    MessageBuffer carried;

    bool is_staged() const { return carried.data != device.data; }
  };

  static std::vector<Leg> legs_of(const std::vector<MessageBuffer>& buffers, bool staged);
  static std::vector<MessageBuffer> carried(const std::vector<Leg>& legs);

  std::vector<Leg> sent_;
  std::vector<Leg> received_;
  std::unique_ptr<Messages> messages_;
};

}  // namespace partita::detail
