#pragma once

#include <atomic>
#include <memory>

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// Shared ownership that a kernel can capture. As with a View, the copies that a launch makes own
// nothing, so no kernel touches the count.
class KeepAlive {
 public:
  KeepAlive() = default;
  explicit KeepAlive(std::shared_ptr<const void> owned) : record_(new Record{std::move(owned)}) {}

  KOKKOS_FORCEINLINE_FUNCTION KeepAlive(const KeepAlive& other) : record_(other.share()) {}

  KOKKOS_FORCEINLINE_FUNCTION KeepAlive& operator=(KeepAlive other) {
    Record* const old = record_;
    record_ = other.record_;
    other.record_ = old;
    return *this;
  }

  KOKKOS_FORCEINLINE_FUNCTION ~KeepAlive() {
#ifndef PARTITA_DEVICE_PASS
    if (record_ != nullptr) release(record_);
#endif
  }

  const void* get() const { return record_ != nullptr ? record_->owned.get() : nullptr; }

 private:
  struct Record {
    std::shared_ptr<const void> owned;
    std::atomic<long> owners{1};
  };

  KOKKOS_FORCEINLINE_FUNCTION Record* share() const {
#ifndef PARTITA_DEVICE_PASS
    if (record_ != nullptr && acquire(record_)) return record_;
#endif
    return nullptr;
  }

  // Out of line, to keep them out of a kernel's loops.
  static bool acquire(Record* record);
  static void release(Record* record);

  Record* record_ = nullptr;
};

}  // namespace partita::detail
