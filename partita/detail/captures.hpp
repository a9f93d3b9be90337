// Finds what a kernel captures. Copying a lambda on the host runs the copy constructor of each pack
// in it, under nvcc too, and that constructor tells the thread's observers.
#pragma once

#include <atomic>
#include <memory>

#include "partita/detail/pack_record.hpp"

namespace partita::detail {

class Communicator;
using SharedPack = std::shared_ptr<const PackRecord>;

// While one exists, it hears of what its thread uses. A launch copies its kernel before it runs it.
class Observer {
 public:
  Observer();
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer();

  static void announce(const SharedPack& pack);
  static void announce(const std::shared_ptr<Communicator>& communicator);

 private:
  virtual void found_pack(const SharedPack& pack) = 0;
  virtual void found_ranks(const std::shared_ptr<Communicator>& /*communicator*/) {}

  Observer* outer_;
};

class Captures : private Observer {
 public:
  template <class Kernel>
  static std::vector<SharedPack> packs_of(const Kernel& kernel) {
    Captures captures;
    static_cast<void>(Kernel(kernel));
    return std::move(captures.packs_);
  }

 private:
  void found_pack(const SharedPack& pack) override { packs_.push_back(pack); }

  std::vector<SharedPack> packs_;
};

// A pack's share in its Views. As with a View, the copies that a launch makes own nothing, so no
// kernel touches the count.
class PackOwner {
 public:
  PackOwner() = default;
  explicit PackOwner(SharedPack pack) : count_(new Count{std::move(pack)}) {}

  KOKKOS_FORCEINLINE_FUNCTION PackOwner(const PackOwner& other) : count_(other.share()) {}

  KOKKOS_FORCEINLINE_FUNCTION PackOwner& operator=(PackOwner other) {
    Count* const old = count_;
    count_ = other.count_;
    other.count_ = old;
    return *this;
  }

  KOKKOS_FORCEINLINE_FUNCTION ~PackOwner() {
#ifndef PARTITA_DEVICE_PASS
    if (count_ != nullptr) release(count_);
#endif
  }

  // One with no Views, if this owns none.
  const PackRecord& record() const;

 private:
  struct Count {
    SharedPack pack;
    std::atomic<long> owners{1};
  };

  KOKKOS_FORCEINLINE_FUNCTION Count* share() const {
#ifndef PARTITA_DEVICE_PASS
    if (count_ != nullptr && acquire(count_)) return count_;
#endif
    return nullptr;
  }

  // Out of line, to keep them out of a kernel's loops.
  static bool acquire(Count* count);
  static void release(Count* count);

  Count* count_ = nullptr;
};

}  // namespace partita::detail
