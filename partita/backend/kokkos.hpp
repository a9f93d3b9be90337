// The Kokkos that the library sees: the same from version 3.4 to 5.x, on every backend.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "partita/backend/architecture.hpp"
#include "partita/backend/instance.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_pipeline_primitives.h>
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define PARTITA_GPU 1
#endif

// Unrolling keeps a GPU thread's small arrays in registers; keeping a loop saves registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PARTITA_DEVICE_PASS 1
#define PARTITA_UNROLL _Pragma("unroll")
#define PARTITA_UNROLL_FOUR _Pragma("unroll 4")
#define PARTITA_KEEP_LOOP _Pragma("unroll 1")
#elif defined(PARTITA_GPU)
#define PARTITA_UNROLL
#define PARTITA_UNROLL_FOUR
#define PARTITA_KEEP_LOOP
#else
#define PARTITA_UNROLL _Pragma("GCC unroll 16")
#define PARTITA_UNROLL_FOUR
#define PARTITA_KEEP_LOOP
#endif

// A host loop that is marked so must have independent iterations.
#if defined(PARTITA_GPU)
#define PARTITA_VECTORISE
#elif defined(_OPENMP)
#define PARTITA_VECTORISE _Pragma("omp simd")
#elif defined(__clang__)
#define PARTITA_VECTORISE
#else
#define PARTITA_VECTORISE _Pragma("GCC ivdep")
#endif

// Every strategy calls the user's kernel, so a host compiler would not inline a long one by itself.
// A host's loop over a tile is also kept out of its caller, to leave it all the registers.
// GCC stops flattening at a function that it has cloned, so neither the loop nor a lambda between
// it and the kernel may be left for it to clone. It clones the kernel itself unless it has
// already inlined it, for which it must compile the loop after the kernel. `used` gives that order.
#ifdef PARTITA_GPU
#define PARTITA_INLINE_KERNEL KOKKOS_FORCEINLINE_FUNCTION
#define PARTITA_INLINE_LAMBDA
#define PARTITA_TILE_LOOP KOKKOS_FORCEINLINE_FUNCTION
#else
#define PARTITA_INLINE_KERNEL __attribute__((flatten))
#define PARTITA_INLINE_LAMBDA __attribute__((always_inline))
#if __has_attribute(noclone)
#define PARTITA_TILE_LOOP __attribute__((flatten, noinline, noclone, used))
#else
#define PARTITA_TILE_LOOP __attribute__((flatten, noinline))
#endif
#endif

// A host's loops in Kokkos hold up to twelve copies of a functor. One that is long, or is called
// seldom, compiles much faster as a function of its own.
#ifdef PARTITA_GPU
#define PARTITA_NOINLINE_ON_HOST KOKKOS_FORCEINLINE_FUNCTION
#else
#define PARTITA_NOINLINE_ON_HOST __attribute__((noinline))
#endif

namespace partita::detail {

using Space = Kokkos::DefaultExecutionSpace;

template <class T>
using Array = Kokkos::View<T*, Space::memory_space>;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class View>
constexpr bool kernels_can_access =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

// `lanes` threads run in lockstep: a warp, a wavefront, or one host thread.
#if defined(KOKKOS_ENABLE_CUDA)
constexpr int lanes = 32;
#elif defined(KOKKOS_ENABLE_HIP)
constexpr int lanes = 64;
#else
constexpr int lanes = 1;
#endif
constexpr bool on_gpu = lanes > 1;

#ifdef KOKKOS_ENABLE_HIP
constexpr bool on_hip = true;
#else
constexpr bool on_hip = false;
#endif

// The library relies on a host's launch having ended when it returns, which HPX's has not.
template <class Exec>
constexpr bool launches_block = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool launches_block<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool launches_block<Kokkos::OpenMP> = true;
#endif
#ifdef KOKKOS_ENABLE_THREADS
template <>
inline constexpr bool launches_block<Kokkos::Threads> = true;
#endif

static_assert(on_gpu || launches_block<Space>,
              "Partita cannot order the launches of this backend, such as HPX; build Kokkos with "
              "Serial, OpenMP, Threads, CUDA or HIP as its default execution space");

// Without graphs of its own, a backend launches a graph's nodes one after another.
#if defined(KOKKOS_ENABLE_CUDA) || \
    (defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40200 && HIP_VERSION >= 50300000)
constexpr bool has_native_graphs = true;
#else
constexpr bool has_native_graphs = false;
#endif

// Caps registers so that `Resident` threads fit on a multiprocessor, in blocks of up to `Threads`.
// nvcc lists the architectures that it compiles for, in the host's pass too.
#if defined(KOKKOS_ENABLE_CUDA)
#ifdef __CUDA_ARCH_LIST__
constexpr unsigned most_resident_threads = fewest_multiprocessor_threads({__CUDA_ARCH_LIST__});
#else
constexpr unsigned most_resident_threads = 1024;
#endif
template <unsigned Threads, unsigned Resident>
using Bounds = Kokkos::LaunchBounds<
    Threads, (Resident < most_resident_threads ? Resident : most_resident_threads) / Threads>;
#else
template <unsigned Threads, unsigned Resident>
using Bounds = Kokkos::LaunchBounds<Threads, 1>;
#endif

// CUDA limits a launch's blocks, and HIP its threads.
constexpr std::int64_t most_teams(int team_threads) {
  constexpr std::int64_t most_hip_threads = (std::int64_t{1} << 32) - 1;
  return on_hip ? most_hip_threads / team_threads : 1 << 30;
}

// Kokkos does not check its launches. CUDA keeps an error until fence_all() asks for it, but
// ROCm 6 forgets it at the next call.
inline void keep_launch_error() {
  if constexpr (on_hip) check_last_launch();
}

// Of the blocks that fill a multiprocessor, Kokkos 3.4 gives a RangePolicy the smallest, which
// slows a short kernel. Kokkos 4 stops at 128 threads. A light functor gets that from 3.4 too by
// asking for this much shared memory, which Kokkos counts but never allocates. Asking for more than
// there is rules out every block below `least`.
constexpr std::size_t small_block_penalty(int threads, int least) {
  return threads < least ? 1 << 20 : KOKKOS_VERSION < 40000 && threads < 128 ? 8 << 10 : 0;
}

// Kokkos 3.4 fails on an MDRange with more blocks than this along its second or third axis.
constexpr std::int64_t most_mdrange_blocks = on_gpu ? 65535 : std::int64_t{1} << 30;

// Passes a kernel by value. Larger ones would go through constant memory, one at a time.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

// Host backends offer only 32 KB at level 0, which is the same memory as level 1 there.
constexpr int scratch_level = on_gpu ? 0 : 1;
constexpr int most_scratch_bytes = on_gpu ? 38 << 10 : 2 << 20;

struct Instance {
  Instance(const Space& space = Space(), std::shared_ptr<void> stream = nullptr)
      : stream(std::move(stream)), space(space) {}

  std::shared_ptr<void> stream;  // Kokkos 3.4 does not own the stream of an instance
  Space space;
};

template <class T>
Array<T> allocate_on(const Space& space, const std::string& name, std::size_t size) {
  return Array<T>(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "partita::" + name), size);
}

// Tables are copied as bytes, since Kokkos' deep_copy is slow to compile for each of their types.
template <class T>
auto bytes_of(const Array<T>& array) {
  return Kokkos::View<char*, Space::memory_space, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<char*>(array.data()), array.size() * sizeof(T));
}

template <class T>
HostSpan<const char> bytes_of(const std::vector<T>& values) {
  return HostSpan<const char>(reinterpret_cast<const char*>(values.data()),
                              values.size() * sizeof(T));
}

// Waits for `space`, so that any instance may use the copy.
template <class T>
Array<T> copy_to(const Space& space, const std::string& name, const std::vector<T>& values) {
  Array<T> array = allocate_on<T>(space, name, values.size());
  Kokkos::deep_copy(space, bytes_of(array), bytes_of(values));
  fence(space);
  return array;
}

// Kokkos 3 cannot compare instances. Its host launches block, so there any may stand for another.
inline bool is_same_instance([[maybe_unused]] const Space& one,
                             [[maybe_unused]] const Space& other) {
#if KOKKOS_VERSION >= 40000
  return one == other;
#elif defined(KOKKOS_ENABLE_CUDA)
  return one.cuda_stream() == other.cuda_stream();
#elif defined(KOKKOS_ENABLE_HIP)
  return one.hip_stream() == other.hip_stream();
#else
  return true;
#endif
}

// False while Kokkos copies a functor for a launch: such copies of a View hold no reference.
inline bool copies_hold_references() {
  return Kokkos::Impl::SharedAllocationRecord<void, void>::tracking_enabled() != 0;
}

// Lets Views be made and kernels be launched in the middle of such a copy.
class ReferencesHeld {
 public:
  ReferencesHeld() { Record::tracking_enable(); }
  ReferencesHeld(const ReferencesHeld&) = delete;
  ReferencesHeld& operator=(const ReferencesHeld&) = delete;
  ~ReferencesHeld() {
    if (!were_held_) Record::tracking_disable();
  }

 private:
  using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;

  bool were_held_ = copies_hold_references();
};

// The tile that Kokkos chose, or was given.
template <class... Properties>
std::vector<int> tile_of(const Kokkos::MDRangePolicy<Properties...>& policy) {
  std::vector<int> sides(policy.rank);
  for (std::size_t axis = 0; axis < sides.size(); ++axis)
    sides[axis] = static_cast<int>(policy.m_tile[axis]);
  return sides;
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

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef PARTITA_DEVICE_PASS
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
#endif
}

// For a pointer that came from a table, which nvcc would otherwise have to treat as generic.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* in_global_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

// in_global_memory() for a user's values, but only for scalars: CUDA 13.0 fails to compile the
// assumption for a struct that starts with a char.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* values_in_global_memory(T* values) {
  if constexpr (std::is_scalar_v<T>) values = in_global_memory(values);
  return values;
}

// Starts fetching into a GPU's L2 cache, at no cost in registers.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Copies a value from a GPU's memory to its team's scratch. From Ampere on, the thread need not
// wait for that until it calls end_copies_to_scratch(), so it can have many under way.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION void begin_copy_to_scratch(To& to, const From& from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<To, From> && alignof(To) == sizeof(To) && sizeof(To) >= 4)
    __pipeline_memcpy_async(&to, &from, sizeof(To));
  else
#endif
    to = from;
}

KOKKOS_FORCEINLINE_FUNCTION void end_copies_to_scratch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

// Returns `pointer`, which must be to device memory, and hides how it was computed. Otherwise nvcc
// repeats that 64-bit arithmetic for every element reached through it, and runs out of registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* settled(T* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
#endif
  return values_in_global_memory(pointer);
}

// Keeps the loop that calls it from being vectorised, which slows a copy of scattered cells.
inline void keep_loop_scalar() { asm volatile(""); }

// Starts fetching into a host's L2, which can await more lines at once than L1. A prefetch for
// writing would go to L1. Without the empty asm, GCC deletes a loop that does nothing else.
inline void host_prefetch(const void* address) {
  __builtin_prefetch(address, /*write=*/0, /*locality=*/2);
  asm volatile("");
}

}  // namespace partita::detail
