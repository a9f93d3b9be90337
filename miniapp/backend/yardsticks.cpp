#include "miniapp/backend/yardsticks.hpp"

#include "miniapp/backend/gpu_api.hpp"

namespace partita {
namespace {

struct TriadValue {
  const double* b;
  double scale;
  const double* c;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t i) const {
    return b[i] + scale * c[i];
  }
};

struct ScaledValue {
  double scale;
  const double* from;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t i) const { return scale * from[i]; }
};

struct Nothing {
  KOKKOS_FUNCTION void operator()(int /*index*/) const {}
};

#ifdef PARTITA_GPU

constexpr int block_threads = 256;
constexpr int cells_per_thread = 2;

template <class Value>
__global__ void fill_kernel(double* to, Value value, std::int64_t size) {
  const std::int64_t first =
      std::int64_t{blockIdx.x} * block_threads * cells_per_thread + threadIdx.x;
  if (first >= size) return;
  double values[cells_per_thread];
  for (int n = 0; n < cells_per_thread; ++n)
    values[n] = value(lesser(first + n * block_threads, size - 1));
  for (int n = 0; n < cells_per_thread; ++n)
    if (first + n * block_threads < size) to[first + n * block_threads] = values[n];
}

template <class Value>
void fill(double* to, const Value& value, std::int64_t size) {
  const auto blocks = static_cast<unsigned>((size - 1) / (block_threads * cells_per_thread) + 1);
  fill_kernel<<<blocks, block_threads, 0, gpu::stream_of(main_instance())>>>(to, value, size);
}

#else

template <class Value>
void fill(double* to, Value value, std::int64_t size) {
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for simd schedule(static) firstprivate(value) \
    num_threads(Space().concurrency())
#endif
  for (std::int64_t i = 0; i < size; ++i) to[i] = value(i);
}

#endif

}  // namespace

void plain_triad(double* a, const double* b, double scale, const double* c, std::int64_t size) {
  fill(a, TriadValue{b, scale, c}, size);
}

void plain_scale(double* to, double scale, const double* from, std::int64_t size) {
  fill(to, ScaledValue{scale, from}, size);
}

void plain_empty_launch() { fill(nullptr, ScaledValue{}, 0); }

void empty_launch() {
  static const std::string label = "partita::empty";
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Space, Bounds<256, 256>>(main_instance().space, 0, 1), Nothing{});
}

}  // namespace partita
