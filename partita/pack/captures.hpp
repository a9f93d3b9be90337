// Finds what a kernel captures. Copying a lambda on the host runs the copy constructor of each pack
// and temporary in it, under nvcc too, and that constructor tells the thread's observers.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "partita/over.hpp"
#include "partita/pack/pack_record.hpp"

namespace partita::detail {

class AnyTemporary;
class Communicator;
using SharedPack = std::shared_ptr<const PackRecord>;

// What a kernel says of a pack by the form in which it captures it.
enum class PackUse { any_cells, own_cell, output };

struct TemporaryFacts {
  std::uint64_t number;  // which all copies share
  const char* label;
  int value_bytes;
  int components;
  Over over;
};

// While one exists, it hears of what its thread uses. A launch copies its kernel before it runs it.
class Observer {
 public:
  Observer();
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer();

  static void announce(const SharedPack& pack, PackUse use = PackUse::any_cells);
  static void announce(AnyTemporary& copy);
  static void announce(const std::shared_ptr<Communicator>& communicator);

  // fill() sets those ghost cells of the packs that a gather may or may not have filled.
  static void announce(const std::vector<SharedPack>& gathered, const std::function<void()>& fill);
  static bool any() { return innermost() != nullptr; }

  // Announces a kernel's captures, and then lasts while the kernel runs. A host's kernel may copy
  // a pack that it holds by reference, and no observer could act on that in the middle of a launch.
  class Launching {
   public:
    template <class Kernel>
    explicit Launching(const Kernel& kernel) {
      if (innermost() == nullptr) return;
      static_cast<void>(Kernel(kernel));
      muted_ = std::exchange(innermost(), nullptr);
    }
    Launching(const Launching&) = delete;
    Launching& operator=(const Launching&) = delete;
    ~Launching() { innermost() = muted_; }

   private:
    Observer* muted_ = nullptr;
  };

 private:
  static Observer*& innermost();

  virtual void found_pack(const SharedPack& /*pack*/, PackUse /*use*/) {}
  virtual void found_temporary(AnyTemporary& /*copy*/) {}
  virtual void found_ranks(const std::shared_ptr<Communicator>& /*communicator*/) {}
  virtual void found_gather(const std::vector<SharedPack>& /*gathered*/,
                            const std::function<void()>& /*fill*/) {}

  Observer* outer_;
};

// The packs and temporaries that a kernel captures. Each is listed once for every copy of it.
struct Captures {
  std::vector<SharedPack> packs;
  std::vector<SharedPack> outputs;
  std::vector<SharedPack> with_ghosts;  // those of `packs` whose ghost cells may be read
  std::vector<TemporaryFacts> temporaries;

  template <class Kernel>
  static Captures of(const Kernel& kernel) {
    return during([&] { static_cast<void>(Kernel(kernel)); });
  }

  // What work() copies.
  template <class Work>
  static Captures during(const Work& work) {
    Captures captures;
    const Collecting collecting(captures);
    work();
    return captures;
  }

 private:
  class Collecting : private Observer {
   public:
    explicit Collecting(Captures& captures) : captures_(captures) {}

   private:
    void found_pack(const SharedPack& pack, PackUse use) override;
    void found_temporary(AnyTemporary& copy) override;

    Captures& captures_;
  };
};

// A pack's share in its Views. As with a View, the copies that a launch makes own nothing, so no
// kernel touches the count.
class PackOwner {
 public:
  PackOwner() = default;
  explicit PackOwner(SharedPack pack, PackUse use = PackUse::any_cells)
      : count_(new Count{std::move(pack), use}) {}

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

  // Another share in the same Views, which tells of this use when it is copied.
  PackOwner used_as(PackUse use) const;

  // One with no Views, if this owns none.
  const PackRecord& record() const;

 private:
  struct Count {
    SharedPack pack;
    PackUse use;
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
