// One spelling for the CUDA and HIP runtimes: GPU_API(Free) is cudaFree or hipFree.
#pragma once

#include <stdexcept>

#include "partita/backend/kokkos.hpp"

#ifdef PARTITA_GPU

#ifdef KOKKOS_ENABLE_CUDA
#define GPU_API(name) cuda##name
#else
#define GPU_API(name) hip##name
#endif

namespace partita::detail::gpu {

#ifdef KOKKOS_ENABLE_CUDA
using Properties = cudaDeviceProp;
inline cudaStream_t stream_of(const Instance& instance) { return instance.space.cuda_stream(); }
inline int device_of(const Space& space) { return space.cuda_device(); }
inline cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  return cudaMallocHost(memory, bytes);
}
inline cudaError_t free_pinned(void* memory) { return cudaFreeHost(memory); }
#else
using Properties = hipDeviceProp_t;
inline hipStream_t stream_of(const Instance& instance) { return instance.space.hip_stream(); }
inline int device_of(const Space& space) { return space.hip_device(); }
inline hipError_t allocate_pinned(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocDefault);
}
inline hipError_t free_pinned(void* memory) { return hipHostFree(memory); }
#endif

inline void check(GPU_API(Error_t) status) {
  if (status != GPU_API(Success))
    throw std::runtime_error(std::string("the GPU reports: ") + GPU_API(GetErrorString)(status));
}

// An instance on a stream of its own, which does not synchronise with the default instance's.
inline Instance make_instance() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::Experimental::partition_space(Space(), 1).front();
#else
  GPU_API(Stream_t) stream = nullptr;
  check(GPU_API(StreamCreateWithFlags)(&stream, GPU_API(StreamNonBlocking)));
  return {Space(stream), std::shared_ptr<void>(stream, [](GPU_API(Stream_t) owned) {
            (void)GPU_API(StreamDestroy)(owned);
          })};
#endif
}

}  // namespace partita::detail::gpu

#endif
