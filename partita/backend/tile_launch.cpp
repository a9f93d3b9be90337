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

TileKernel::TileKernel(const Space& space, const void* with_few_registers, const void* with_many) {
  const auto local_bytes = [](const void* kernel) {
    GPU_API(FuncAttributes) attributes{};
    gpu::check(GPU_API(FuncGetAttributes)(&attributes, kernel));
    return attributes.localSizeBytes;
  };
  constexpr std::size_t harmless_spill = 32;
  const bool spills = local_bytes(with_few_registers) > local_bytes(with_many) + harmless_spill;
  kernel_ = spills ? with_many : with_few_registers;

  gpu::Properties device{};
  gpu::check(GPU_API(GetDeviceProperties)(&device, gpu::device_of(space)));
#ifdef KOKKOS_ENABLE_CUDA
  const auto bytes = static_cast<int>(device.sharedMemPerMultiprocessor);
  const auto for_a_tile = static_cast<int>(device.sharedMemPerBlockOptin);
  constexpr bool shares_with_cache = true;
  gpu::check(
      cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, for_a_tile));
#else
  const auto bytes = static_cast<int>(device.sharedMemPerBlock);
  const int for_a_tile = bytes;
  constexpr bool shares_with_cache = false;
#endif
  constexpr int team = 128;  // a warp for each of a multiprocessor's four schedulers
  int teams = 0;
  gpu::check(GPU_API(OccupancyMaxActiveBlocksPerMultiprocessor)(&teams, kernel_, team, 0));
  limits_ = {lanes, device.multiProcessorCount, bytes, for_a_tile, teams * team, shares_with_cache};
}

void TileKernel::launch(const std::string& label, const Space& space, int tiles, int threads,
                        int bytes, [[maybe_unused]] int left_for_cache, void* body) const {
#ifdef KOKKOS_ENABLE_CUDA
  // CUDA rounds the percentage up to a size that the device has.
  if (left_for_cache_.exchange(left_for_cache) != left_for_cache)
    gpu::check(cudaFuncSetAttribute(kernel_, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    100 * (limits_.bytes - left_for_cache) / limits_.bytes));
#endif
  std::uint64_t number = 0;
  if (Kokkos::Tools::profileLibraryLoaded())
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &number);
  gpu::check(GPU_API(LaunchKernel)(kernel_, dim3(tiles), dim3(threads), &body, bytes,
                                   gpu::stream_of(space)));
  if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Tools::endParallelFor(number);
}

#endif

}  // namespace partita::detail
