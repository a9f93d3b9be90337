#include "miniapp/backend/courier.hpp"

namespace partita {
namespace {

void copy(const Instance& instance, const ranks::Parcel& to, const ranks::Parcel& from) {
  for (int row = 0; row < to.rows; ++row)
    copy_doubles(instance, to.data + row * to.stride, from.data + row * from.stride, to.length);
}

}  // namespace

Courier::Courier(const std::vector<ranks::Parcel>& sent, const std::vector<ranks::Parcel>& received,
                 bool staged)
    : sent_(legs_of(sent, staged)), received_(legs_of(received, staged)) {}

std::vector<Courier::Leg> Courier::legs_of(const std::vector<ranks::Parcel>& parcels, bool staged) {
  std::vector<Leg> legs;
  for (const ranks::Parcel& parcel : parcels) {
    Leg& leg = legs.emplace_back(Leg{parcel, parcel, nullptr});
    if (!staged) continue;
    leg.staging = pinned_doubles(parcel.rows * parcel.length);
    leg.carried.data = leg.staging.get();
    leg.carried.stride = parcel.length;
  }
  return legs;
}

std::vector<ranks::Parcel> Courier::carried(const std::vector<Leg>& legs) {
  std::vector<ranks::Parcel> parcels;
  parcels.reserve(legs.size());
  for (const Leg& leg : legs) parcels.push_back(leg.carried);
  return parcels;
}

void Courier::post(const Instance& instance) {
  for (const Leg& leg : sent_)
    if (leg.staging) copy(instance, leg.carried, leg.device);
  finish_queued_work(instance);
  messages_.post();
}

void Courier::wait(const Instance& instance) {
  messages_.wait();
  for (const Leg& leg : received_)
    if (leg.staging) copy(instance, leg.device, leg.carried);
}

}  // namespace partita
