#include "partita/backend/tile_launch.hpp"

#include <unistd.h>

namespace partita::detail {

TileLimits host_tile_limits(const Space& space) {
  constexpr long least_cache = 512 << 10;  // for a system that does not say
  static const auto cache =
      static_cast<int>(std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), least_cache, 4 * least_cache));
  return {1, space.concurrency(), cache, cache, 1};
}

std::byte* host_tile_scratch(std::size_t bytes) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  thread_local std::vector<Line> lines;
  if (lines.size() * sizeof(Line) < bytes) lines = std::vector<Line>(bytes / sizeof(Line) + 1);
  return reinterpret_cast<std::byte*>(lines.data());
}

#ifdef PARTITA_GPU

TileLimits gpu_tile_limits(const Space& space, const void* kernel) {
  gpu::Properties device{};
  gpu::check(GPU_API(GetDeviceProperties)(&device, gpu::device_of(space)));
#ifdef KOKKOS_ENABLE_CUDA
  const auto bytes = static_cast<int>(device.sharedMemPerMultiprocessor);
  const auto for_a_tile = static_cast<int>(device.sharedMemPerBlockOptin);
  gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, for_a_tile));
#else
  const auto bytes = static_cast<int>(device.sharedMemPerBlock);
  const int for_a_tile = bytes;
#endif
  constexpr int team = 128;  // a warp for each of a multiprocessor's four schedulers
  int teams = 0;
  gpu::check(GPU_API(OccupancyMaxActiveBlocksPerMultiprocessor)(&teams, kernel, team, 0));
  return {lanes, device.multiProcessorCount, bytes, for_a_tile, teams * team};
}

#endif

}  // namespace partita::detail
