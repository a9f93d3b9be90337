// A launch with a team for each tile. Kokkos before 5 gives a team at most 48 kB of shared memory,
// which is too little for a solver's tile, so on a GPU the library makes this launch itself. An
// NVIDIA GPU takes that memory from its L1 cache, so a launch asks for less than all of it where
// the cache is worth more than further teams.
#pragma once

#include <atomic>

#include "partita/backend/gpu_api.hpp"
#include "partita/launch/team.hpp"

namespace partita::detail {

constexpr int most_tile_threads = 512;

// What one multiprocessor, or one core, offers a kernel's tiles.
struct TileLimits {
  int lanes;  // 1 on a host
  int processors;
  int bytes;  // of shared memory, or of cache
  int bytes_for_a_tile;
  int threads;  // that the kernel's registers allow
  bool shares_with_cache =
      false;  // whether the first-level cache gets what a launch leaves of `bytes`
};

TileLimits host_tile_limits(const Space& space);

// Scratch of the calling thread, which lasts until its next call.
std::byte* host_tile_scratch(std::size_t bytes);

// The limits for a node of a Kokkos graph. That must be a TeamPolicy launch, so on a GPU a tile
// gets only the scratch that Kokkos allows a team.
inline TileLimits node_limits(TileLimits limits) {
  limits.shares_with_cache = false;
  if (on_gpu) limits.bytes_for_a_tile = most_scratch_bytes - static_cast<int>(scratch_alignment);
  return limits;
}

inline auto tile_teams(const Space& space, int tiles, int threads, int bytes) {
  using Policy = Kokkos::TeamPolicy<Space, LightWeight, Kokkos::LaunchBounds<most_tile_threads, 1>>;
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

// Without __grid_constant__, nvcc may copy the chain's kernels to each thread's local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && CUDART_VERSION >= 11070
#define PARTITA_GRID_CONSTANT __grid_constant__
#else
#define PARTITA_GRID_CONSTANT
#endif

// The fewer teams must fit in a multiprocessor, the more registers a thread may have.
template <class Body, int LeastTeams>
__global__ void __launch_bounds__(most_tile_threads, LeastTeams)
    run_tiles(const PARTITA_GRID_CONSTANT Body body) {
  extern __shared__ double2 tile_scratch[];
  body(GpuTeam(), blockIdx.x, reinterpret_cast<std::byte*>(tile_scratch));
}

class TileKernel {
 public:
  // Takes the one with few registers unless that spills them.
  TileKernel(const Space& space, const void* with_few_registers, const void* with_many);

  template <class Body>
  static const TileKernel& of(const Space& space) {
#ifdef KOKKOS_ENABLE_CUDA
    constexpr int most_teams = 2;
#else
    constexpr int most_teams = 1;  // HIP counts otherwise, and gives both the same registers
#endif
    static const TileKernel kernel(space,
                                   reinterpret_cast<const void*>(&run_tiles<Body, most_teams>),
                                   reinterpret_cast<const void*>(&run_tiles<Body, 1>));
    return kernel;
  }

  const TileLimits& limits() const { return limits_; }

  // Calls body(team, tile, scratch) for each tile. Kokkos Tools see it as a parallel_for.
  void launch(const std::string& label, const Space& space, int tiles, int threads, int bytes,
              int left_for_cache, void* body) const;

 private:
  const void* kernel_;
  TileLimits limits_{};
  mutable std::atomic<int> left_for_cache_{-1};  // as the kernel is now set
};

template <class Body>
TileLimits tile_limits(const Space& space) {
  return TileKernel::of<Body>(space).limits();
}

#else

template <class Body>
TileLimits tile_limits(const Space& space) {
  return host_tile_limits(space);
}

#endif

}  // namespace partita::detail
