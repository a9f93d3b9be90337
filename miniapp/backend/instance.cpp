#include "miniapp/backend/instance.hpp"

#include "miniapp/backend/kokkos.hpp"
#include "partita/backend/gpu_api.hpp"

namespace partita {

void finish_queued_work(const Instance& instance) {
  if (on_gpu) fence(instance);
}

#ifdef PARTITA_GPU

std::shared_ptr<double> pinned_doubles(std::int64_t count) {
  void* values = nullptr;
  gpu::check(gpu::allocate_pinned(&values, count * sizeof(double)));
  return {static_cast<double*>(values), [](double* owned) { (void)gpu::free_pinned(owned); }};
}

void copy_doubles(const Instance& instance, double* to, const double* from, std::int64_t count) {
  gpu::check(GPU_API(MemcpyAsync)(to, from, count * sizeof(double), GPU_API(MemcpyDefault),
                                  gpu::stream_of(instance)));
}

#else

std::shared_ptr<double> pinned_doubles(std::int64_t count) {
  return {new double[count], std::default_delete<double[]>()};
}

void copy_doubles(const Instance& /*instance*/, double* to, const double* from,
                  std::int64_t count) {
  std::copy_n(from, count, to);
}

#endif

}  // namespace partita
