// Carries parcels of device memory between ranks: as they are, or staged through the host.
#pragma once

#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita {

class Courier {
 public:
  Courier(const std::vector<ranks::Parcel>& sent, const std::vector<ranks::Parcel>& received,
          bool staged);

  // Waits for the work on `instance`, which must have packed what is sent.
  void post(const Instance& instance);

  // Later launches on `instance` find what was received.
  void wait(const Instance& instance);

 private:
  // A parcel, and where MPI finds it.
  struct Leg {
    ranks::Parcel device;
    ranks::Parcel carried;
    std::shared_ptr<double> staging;
  };

  static std::vector<Leg> legs_of(const std::vector<ranks::Parcel>& parcels, bool staged);
  static std::vector<ranks::Parcel> carried(const std::vector<Leg>& legs);

  std::vector<Leg> sent_;
  std::vector<Leg> received_;
  ranks::Messages messages_{carried(sent_), carried(received_)};
};

}  // namespace partita
