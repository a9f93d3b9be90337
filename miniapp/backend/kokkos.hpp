// What the mini-app's kernels need of Kokkos and the hardware, beyond what the library has.
#pragma once

#include "miniapp/backend/host.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita {

using HostThreads = Kokkos::DefaultHostExecutionSpace;

// AMD's compiler refuses a thread's frame of 128 KB.
constexpr int most_private_bytes = on_hip ? 120 << 10 : 500 << 10;

// Not initialised, so that the first kernel to write a page decides where it lives.
template <class T>
Array<T> allocate(const std::string& name, std::int64_t size) {
  Array<T> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, "partita::" + name), size);
  if (!on_gpu) prefer_huge_pages(array.data(), size * sizeof(T));
  return array;
}

template <class T>
Array<T> upload(const std::string& name, const std::vector<T>& values) {
  Array<T> array = allocate<T>(name, static_cast<std::int64_t>(values.size()));
  Kokkos::deep_copy(bytes_of(array), bytes_of(values));
  return array;
}

// Keeps tables for kernels that take them as plain pointers. Copies share the tables.
class DeviceTables {
 public:
  template <class T>
  T* add(const std::string& name, const std::vector<T>& values) {
    return reinterpret_cast<T*>(add_bytes(name, bytes_of(values)));
  }

 private:
  char* add_bytes(const std::string& name, const HostSpan<const char>& bytes) {
    kept_.push_back(allocate<char>(name, static_cast<std::int64_t>(bytes.size())));
    Kokkos::deep_copy(bytes_of(kept_.back()), bytes);
    return kept_.back().data();
  }

  std::vector<Array<char>> kept_;
};

template <class T>
std::vector<T> download(const Array<T>& array) {
  std::vector<T> values(array.size());
  Kokkos::deep_copy(HostSpan<T>(values.data(), values.size()), array);
  return values;
}

KOKKOS_FORCEINLINE_FUNCTION int popcount(std::uint64_t bits) {
#ifdef PARTITA_DEVICE_PASS
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

// `bits` must not be 0.
KOKKOS_FORCEINLINE_FUNCTION int lowest_set_bit(std::uint64_t bits) {
#ifdef PARTITA_DEVICE_PASS
  return __ffsll(static_cast<unsigned long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

// Every lane must call this. After a loop of atomics, CUDA otherwise lets lanes drift apart for
// good.
KOKKOS_FORCEINLINE_FUNCTION void rejoin_lanes() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

// Relaxed and with no result. Kokkos 3.4's own goes through a generic address on CUDA.
KOKKOS_FORCEINLINE_FUNCTION void atomic_set_bits(std::uint32_t* word, std::uint32_t bits) {
#ifdef PARTITA_DEVICE_PASS
  atomicOr(word, bits);
#else
  __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

// Also relaxed and with no result. On CUDA, Kokkos 4.6's own is a loop of compare-and-swap.
KOKKOS_FORCEINLINE_FUNCTION void atomic_add_count(unsigned long long* count,
                                                  unsigned long long more) {
#ifdef PARTITA_DEVICE_PASS
  atomicAdd(count, more);
#else
  __atomic_fetch_add(count, more, __ATOMIC_RELAXED);
#endif
}

}  // namespace partita
