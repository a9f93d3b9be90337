#include "miniapp/backend/yardsticks.hpp"

#include <cstring>

#include "miniapp/backend/kokkos.hpp"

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

constexpr int chunk_cells = block_threads * 4;

__global__ void fused_triad_kernel(const TriadPart* chunks, double scale) {
  const TriadPart chunk = chunks[blockIdx.x];
  const auto last = static_cast<int>(chunk.cells) - 1;
  double values[chunk_cells / block_threads];
  int n = threadIdx.x;
  for (double& value : values) {
    value = chunk.b[lesser(n, last)] + scale * chunk.c[lesser(n, last)];
    n += block_threads;
  }
  n = threadIdx.x;
  for (const double value : values) {
    if (n <= last) chunk.a[n] = value;
    n += block_threads;
  }
}

void fused_triad(const TriadPart* chunks, int count, double scale) {
  fused_triad_kernel<<<count, block_threads, 0, gpu::stream_of(main_instance())>>>(chunks, scale);
}

constexpr int reads_per_thread = 8;

__global__ void read_kernel(double* values, std::int64_t size) {
  const std::int64_t first =
      std::int64_t{blockIdx.x} * block_threads * reads_per_thread + threadIdx.x;
  double sum = 0;
  for (int n = 0; n < reads_per_thread; ++n)
    sum += values[lesser(first + n * block_threads, size - 1)];
  if (sum < 0) *values = sum;
}

void read(double* values, std::int64_t size) {
  const auto blocks = static_cast<unsigned>((size - 1) / (block_threads * reads_per_thread) + 1);
  read_kernel<<<blocks, block_threads, 0, gpu::stream_of(main_instance())>>>(values, size);
}

#else

constexpr int chunk_cells = 16384;

void fused_triad(const TriadPart* chunks, int count, double scale) {
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for schedule(guided) num_threads(Space().concurrency())
#endif
  for (int n = 0; n < count; ++n) {
    const TriadPart chunk = chunks[n];
    PARTITA_VECTORISE
    for (std::int64_t i = 0; i < chunk.cells; ++i) chunk.a[i] = chunk.b[i] + scale * chunk.c[i];
  }
}

// Combines the bits, since a floating-point sum would wait for each addition.
void read(double* values, std::int64_t size) {
  std::int64_t bits = 0;
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for schedule(static) reduction(| : bits) num_threads(Space().concurrency())
#endif
  for (std::int64_t i = 0; i < size; ++i) {
    std::int64_t word = 0;
    std::memcpy(&word, values + i, sizeof(word));
    bits |= word;
  }
  if (bits < 0) *values = 0;
}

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

void plain_read(double* values, std::int64_t size) { read(values, size); }

std::function<void()> plain_fused_triad(const std::vector<TriadPart>& parts, double scale) {
  std::vector<TriadPart> chunks;
  for (const TriadPart& part : parts)
    for (std::int64_t first = 0; first < part.cells; first += chunk_cells)
      chunks.push_back({part.a + first, part.b + first, part.c + first,
                        lesser<std::int64_t>(part.cells - first, chunk_cells)});
  return [table = upload("plain chunks", chunks), scale] {
    if (table.size() > 0) fused_triad(table.data(), static_cast<int>(table.size()), scale);
  };
}

void plain_empty_launch() { fill(nullptr, ScaledValue{}, 0); }

void empty_launch() {
  static const std::string label = "partita::empty";
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Space, Bounds<256, 256>>(main_instance().space, 0, 1), Nothing{});
}

}  // namespace partita
