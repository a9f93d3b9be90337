// The Kokkos that the rest of Partita sees: the same from version 3.4 to 5.x, on every backend.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "miniapp/backend/host.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define PARTITA_GPU 1
#endif

// Unrolling keeps a GPU thread's small arrays in registers; keeping a loop saves registers. A host
// loop that is marked PARTITA_VECTORISE must have independent iterations.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PARTITA_DEVICE_PASS 1
#define PARTITA_UNROLL _Pragma("unroll")
#define PARTITA_KEEP_LOOP _Pragma("unroll 1")
#define PARTITA_VECTORISE
#elif defined(PARTITA_GPU)
#define PARTITA_UNROLL
#define PARTITA_KEEP_LOOP
#define PARTITA_VECTORISE
#else
#define PARTITA_UNROLL _Pragma("GCC unroll 16")
#define PARTITA_KEEP_LOOP
#define PARTITA_VECTORISE _Pragma("omp simd")
#endif

namespace partita {

using Space = Kokkos::DefaultExecutionSpace;
using HostThreads = Kokkos::DefaultHostExecutionSpace;

template <class T>
using Array = Kokkos::View<T*, Space::memory_space>;

// `lanes` threads run in lockstep: a warp, a wavefront, or one host thread.
#if defined(KOKKOS_ENABLE_CUDA)
constexpr int lanes = 32;
#elif defined(KOKKOS_ENABLE_HIP)
constexpr int lanes = 64;
#else
constexpr int lanes = 1;
#endif
constexpr bool on_gpu = lanes > 1;

// Caps registers so that `Resident` threads fit on a multiprocessor, in blocks of up to `Threads`.
#if defined(KOKKOS_ENABLE_CUDA)
template <unsigned Threads, unsigned Resident>
using Bounds = Kokkos::LaunchBounds<Threads, Resident / Threads>;
#else
template <unsigned Threads, unsigned Resident>
using Bounds = Kokkos::LaunchBounds<Threads, 1>;
#endif

// Of the blocks that fill a multiprocessor, Kokkos 3.4 gives a RangePolicy the smallest, which
// slows a short kernel. Kokkos 4 stops at 128 threads. A light functor gets that from 3.4 too by
// asking for this much shared memory, which Kokkos counts but never allocates. More could rule out
// every block.
constexpr std::size_t small_block_penalty(int threads) {
  return KOKKOS_VERSION < 40000 && threads < 128 ? 8 << 10 : 0;
}

// Kokkos 3.4 fails on an MDRange with more blocks than this along its second or third axis.
constexpr std::int64_t most_mdrange_blocks = on_gpu ? 65535 : std::int64_t{1} << 30;

// AMD's compiler refuses a thread's frame of 128 KB.
constexpr int most_private_bytes = lanes == 64 ? 120 << 10 : 500 << 10;

// Host backends offer only 32 KB at level 0, which is the same memory as level 1 there.
constexpr int scratch_level = on_gpu ? 0 : 1;
constexpr int most_scratch_bytes = on_gpu ? 38 << 10 : 2 << 20;

struct Instance {
  std::shared_ptr<void> stream;  // Kokkos 3.4 does not own the stream of an instance
  Space space;
};

// Not initialised, so that the first kernel to write a page decides where it lives.
template <class T>
Array<T> allocate(const std::string& name, std::int64_t size) {
  Array<T> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, "partita::" + name), size);
  if (!on_gpu) prefer_huge_pages(array.data(), size * sizeof(T));
  return array;
}

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class T>
Array<T> upload(const std::string& name, const std::vector<T>& values) {
  Array<T> array = allocate<T>(name, static_cast<std::int64_t>(values.size()));
  Kokkos::deep_copy(array, HostSpan<const T>(values.data(), values.size()));
  return array;
}

template <class T>
std::vector<T> download(const Array<T>& array) {
  std::vector<T> values(array.size());
  Kokkos::deep_copy(HostSpan<T>(values.data(), values.size()), array);
  return values;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

// Under a TeamPolicy every vector lane runs the functor. These tell the lanes apart, as a
// ThreadVectorRange would, but with no loop to hold registers.
#ifdef PARTITA_DEVICE_PASS
KOKKOS_FORCEINLINE_FUNCTION unsigned vector_length() { return blockDim.x; }
KOKKOS_FORCEINLINE_FUNCTION unsigned vector_lane() { return threadIdx.x; }
#else
KOKKOS_FORCEINLINE_FUNCTION unsigned vector_length() { return 1; }
KOKKOS_FORCEINLINE_FUNCTION unsigned vector_lane() { return 0; }
#endif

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

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef PARTITA_DEVICE_PASS
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
#endif
}

// Returns `pointer`, which must be to device memory, and hides how it was computed. Otherwise nvcc
// repeats that 64-bit arithmetic for every element reached through it, and runs out of registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* settled(T* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

// Starts fetching into a GPU's L2 cache, at no cost in registers.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Likewise into a host's L2, which can await more lines at once than L1. A prefetch for writing
// would go to L1. Without the empty asm, GCC deletes a loop that does nothing else.
inline void host_prefetch(const void* address) {
  __builtin_prefetch(address, /*write=*/0, /*locality=*/2);
  asm volatile("");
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

// Likewise. For this type, Kokkos 4.6's own is a loop of compare-and-swap on CUDA.
KOKKOS_FORCEINLINE_FUNCTION void atomic_add_count(unsigned long long* count,
                                                  unsigned long long more) {
#ifdef PARTITA_DEVICE_PASS
  atomicAdd(count, more);
#else
  __atomic_fetch_add(count, more, __ATOMIC_RELAXED);
#endif
}

}  // namespace partita
