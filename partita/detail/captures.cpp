#include "partita/detail/captures.hpp"

#include <utility>

namespace partita::detail {
namespace {

thread_local Observer* innermost_observer = nullptr;

}  // namespace

Observer::Observer() : outer_(std::exchange(innermost_observer, this)) {}
Observer::~Observer() { innermost_observer = outer_; }

void Observer::announce(const SharedPack& pack) {
  for (Observer* one = innermost_observer; one != nullptr; one = one->outer_) one->found_pack(pack);
}

void Observer::announce(const std::shared_ptr<Communicator>& communicator) {
  for (Observer* one = innermost_observer; one != nullptr; one = one->outer_)
    one->found_ranks(communicator);
}

const PackRecord& PackOwner::record() const {
  static const PackRecord no_views(std::vector<HostSpan<char>>(), std::nullopt);
  return count_ != nullptr ? *count_->pack : no_views;
}

bool PackOwner::acquire(Count* count) {
  Observer::announce(count->pack);
  if (!copies_hold_references()) return false;
  count->owners.fetch_add(1, std::memory_order_relaxed);
  return true;
}

void PackOwner::release(Count* count) {
  if (count->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete count;
}

}  // namespace partita::detail
