#include "profiler/fencing.hpp"

#include <dlfcn.h>

namespace partita::profile {
namespace {

// The few calls that are needed of NVIDIA's driver, if the program has loaded it. Each returns 0
// on success.
class CudaDriver {
 public:
  bool is_loaded() const { return library_ != nullptr; }

  // The legacy stream waits for every stream that was not made non-blocking. Asking it whether it
  // captures fails, and harms nothing, while one of those does. Another stream's capture forbids
  // any wait, except to a thread in the relaxed mode.
  bool wait_for_blocking_streams() const {
    int capture = 0;
    if (is_capturing_(legacy_stream, &capture) != 0) return false;
    int mode = relaxed_mode;
    exchange_capture_mode_(&mode);
    const int status = synchronize_(legacy_stream);
    exchange_capture_mode_(&mode);
    return status == 0;
  }

 private:
  using Stream = std::uintptr_t;
  static constexpr Stream legacy_stream = 1;  // CU_STREAM_LEGACY
  static constexpr int relaxed_mode = 2;      // CU_STREAM_CAPTURE_MODE_RELAXED

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  void* library_ = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int (*is_capturing_)(Stream, int*) = find<int(Stream, int*)>("cuStreamIsCapturing");
  int (*synchronize_)(Stream) = find<int(Stream)>("cuStreamSynchronize");
  int (*exchange_capture_mode_)(int*) = find<int(int*)>("cuThreadExchangeStreamCaptureMode");
};

// Kokkos numbers its instances from 1, in the low bits. Version 3.4 gives them all 0.
bool is_default_instance(std::uint32_t device_id) { return device_id % (1 << 17) <= 1; }

}  // namespace

bool Fencing::wait(std::uint32_t device_id) const {
  if (device_of(device_id) == Device::cuda && !is_asked_for) {
    static const CudaDriver driver;
    if (driver.is_loaded())
      return is_default_instance(device_id) && driver.wait_for_blocking_streams();
  }
  if (kokkos_fence != nullptr) kokkos_fence(device_id);
  return kokkos_fence != nullptr;
}

}  // namespace partita::profile
