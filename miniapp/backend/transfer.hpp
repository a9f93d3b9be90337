// Carries buffers of device memory between ranks: as they are, or staged through the host.
#pragma once

#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita {

class Transfer {
 public:
  Transfer(const std::vector<ranks::Buffer>& sent, const std::vector<ranks::Buffer>& received,
           bool staged);

  // Waits for the work on `instance`, which must have packed what is sent.
  void post(const Instance& instance);

  // Later launches on `instance` find what was received.
  void wait(const Instance& instance);

 private:
  // A buffer, and where MPI finds it.
  struct Leg {
    ranks::Buffer device;
    ranks::Buffer carried;
    std::shared_ptr<double> staging;
  };

  static std::vector<Leg> legs_of(const std::vector<ranks::Buffer>& buffers, bool staged);
  static std::vector<ranks::Buffer> carried(const std::vector<Leg>& legs);

  std::vector<Leg> sent_;
  std::vector<Leg> received_;
  ranks::Messages messages_{carried(sent_), carried(received_)};
};

}  // namespace partita
