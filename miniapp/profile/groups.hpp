// Kernels that belong together. A tool sees only labels, so these go by what the labels say.
#pragma once

#include "miniapp/profile/profile.hpp"

namespace partita::profile {

struct Group {
  std::string name;
  std::vector<const Events*> kernels = {};

  double seconds() const;
  std::uint64_t launches() const;
};

// By region, or else by the words that labels start with. Each kernel is in one group, and the
// longest group is first.
std::vector<Group> groups_of(const Profile& profile);

// The time loop's kernels that exchange ghost cells, and are not the library's.
Group exchange_of(const Profile& profile);

// The longest stretch of the time loop that no exchange, reduction or chain interrupts, in order.
// It is empty unless there are several kernels in it.
Group chainable_kernels(const Profile& profile);

}  // namespace partita::profile
