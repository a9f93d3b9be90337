#include "partita/pack/captures.hpp"

#include "partita/chain/temporary_place.hpp"

namespace partita::detail {

Observer*& Observer::innermost() {
  thread_local Observer* observer = nullptr;
  return observer;
}

Observer::Observer() : outer_(std::exchange(innermost(), this)) {}
Observer::~Observer() { innermost() = outer_; }

void Observer::announce(const SharedPack& pack, PackUse use) {
  for (Observer* one = innermost(); one != nullptr; one = one->outer_) one->found_pack(pack, use);
}

void Observer::announce(AnyTemporary& copy) {
  for (Observer* one = innermost(); one != nullptr; one = one->outer_) one->found_temporary(copy);
}

void Observer::announce(const std::shared_ptr<Communicator>& communicator) {
  for (Observer* one = innermost(); one != nullptr; one = one->outer_)
    one->found_ranks(communicator);
}

void Observer::announce(const std::vector<SharedPack>& gathered,
                        const std::function<void()>& fill) {
  for (Observer* one = innermost(); one != nullptr; one = one->outer_)
    one->found_gather(gathered, fill);
}

void Captures::Collecting::found_pack(const SharedPack& pack, PackUse use) {
  (use == PackUse::output ? captures_.outputs : captures_.packs).push_back(pack);
  if (use == PackUse::any_cells) captures_.with_ghosts.push_back(pack);
}

void Captures::Collecting::found_temporary(AnyTemporary& copy) {
  captures_.temporaries.push_back(copy.facts);
}

PackOwner PackOwner::used_as(PackUse use) const {
  return count_ != nullptr ? PackOwner(count_->pack, use) : PackOwner();
}

const PackRecord& PackOwner::record() const {
  static const PackRecord no_views(std::vector<HostSpan<char>>(), std::nullopt);
  return count_ != nullptr ? *count_->pack : no_views;
}

bool PackOwner::acquire(Count* count) {
  Observer::announce(count->pack, count->use);
  if (!copies_hold_references()) return false;
  count->owners.fetch_add(1, std::memory_order_relaxed);
  return true;
}

void PackOwner::release(Count* count) {
  if (count->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete count;
}

}  // namespace partita::detail
