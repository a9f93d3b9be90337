// A launch with a team for each tile. Kokkos before 5 gives a team at most 48 kB of shared memory,
// which is too little for a solver's tile, so on a GPU the library makes this launch itself.
#pragma once

#include "partita/backend/gpu_api.hpp"
#include "partita/detail/team.hpp"

namespace partita::detail {

#ifndef PARTITA_BLOCKS
#define PARTITA_BLOCKS 3
#endif
constexpr int most_tile_threads = 256;

// What one multiprocessor, or one core, offers a kernel's tiles.
struct TileLimits {
  int lanes;  // 1 on a host
  int processors;
  int bytes;  // of shared memory, or of cache
  int bytes_for_a_tile;
  int threads;  // that the kernel's registers allow
};

TileLimits host_tile_limits(const Space& space);

// Scratch of the calling thread, which lasts until its next call.
std::byte* host_tile_scratch(std::size_t bytes);

// A node of a Kokkos graph must be a launch of Kokkos' own.
inline TileLimits node_limits(TileLimits limits) {
  if (on_gpu) limits.bytes_for_a_tile = most_scratch_bytes - static_cast<int>(scratch_alignment);
  return limits;
}

inline auto tile_teams(const Space& space, int tiles, int threads, int bytes) {
  using Policy = Kokkos::TeamPolicy<Space, LightWeight,
                                    Kokkos::LaunchBounds<most_tile_threads, PARTITA_BLOCKS>>;
  return Policy(space, tiles, threads)
      .set_scratch_size(scratch_level, Kokkos::PerTeam(bytes + scratch_alignment));
}

template <class Body>
struct TileOfTeam {
  Body body;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    const ScratchTeam<Member> team(member, body.scratch_bytes);
    body(team, member.league_rank(), static_cast<std::byte*>(team.scratch()));
  }
};

#ifdef PARTITA_GPU

struct GpuTeam {
  __device__ static int rank() { return threadIdx.x; }
  __device__ static int size() { return blockDim.x; }
  __device__ static void barrier() { __syncthreads(); }
};

// Without it, nvcc may copy the kernels to each thread's local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && CUDART_VERSION >= 11070
#define PARTITA_GRID_CONSTANT __grid_constant__
#else
#define PARTITA_GRID_CONSTANT
#endif

template <class Body>
__global__ void
#if PARTITA_BLOCKS
__launch_bounds__(most_tile_threads, PARTITA_BLOCKS)
#else
__launch_bounds__(most_tile_threads)
#endif

    run_tiles(const PARTITA_GRID_CONSTANT Body body) {
  extern __shared__ double2 tile_scratch[];
  body(GpuTeam(), blockIdx.x, reinterpret_cast<std::byte*>(tile_scratch));
}

// Also lets the kernel have all the shared memory that there is.
TileLimits gpu_tile_limits(const Space& space, const void* kernel);

template <class Body>
TileLimits tile_limits(const Space& space) {
  static const TileLimits limits =
      gpu_tile_limits(space, reinterpret_cast<const void*>(&run_tiles<Body>));
  return limits;
}

// Calls body(team, tile, scratch) for each tile. Kokkos Tools see it as a parallel_for.
template <class Body>
void launch_tiles(const std::string& label, const Space& space, int tiles, int threads, int bytes,
                  const Body& body) {
  std::uint64_t number = 0;
  if (Kokkos::Tools::profileLibraryLoaded())
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &number);
  run_tiles<<<tiles, threads, bytes, gpu::stream_of({nullptr, space})>>>(body);
  check_last_launch();
  if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Tools::endParallelFor(number);
}

#else

template <class Body>
TileLimits tile_limits(const Space& space) {
  return host_tile_limits(space);
}

#endif

}  // namespace partita::detail
