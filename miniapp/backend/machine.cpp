#include "miniapp/backend/machine.hpp"

#include <sched.h>

#include <array>
#include <cstring>
#include <optional>

#include "miniapp/backend/configuration.hpp"
#include "miniapp/backend/environment.hpp"
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita {
namespace {

std::optional<Instance> the_main_instance;

#ifdef PARTITA_GPU
const gpu::Properties& gpu_properties() {
  static const gpu::Properties properties = [] {
    gpu::Properties queried{};
    gpu::check(GPU_API(GetDeviceProperties)(&queried, gpu::device_of(Space())));
    return queried;
  }();
  return properties;
}

#ifdef KOKKOS_ENABLE_CUDA
std::string gpu_architecture() {
  return "sm_" + std::to_string(10 * gpu_properties().major + gpu_properties().minor);
}
cudaUUID_t gpu_identifier() { return gpu_properties().uuid; }
#else
std::string gpu_architecture() { return gpu_properties().gcnArchName; }
hipUUID gpu_identifier() {
  hipUUID identifier{};
  (void)hipDeviceGetUuid(&identifier, gpu::device_of(Space()));
  return identifier;
}
#endif
#else
std::vector<int> cpus_of_threads() {
  std::vector<int> cpus(Space().concurrency(), sched_getcpu());
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel num_threads(Space().concurrency())
  cpus[omp_get_thread_num()] = sched_getcpu();
#endif
  return cpus;
}
#endif

}  // namespace

Runtime::Runtime(std::vector<std::string> kokkos_arguments) : first_(!the_main_instance) {
  if (!first_) return;
#ifdef PARTITA_GPU
  int devices = 0;  // Kokkos would abort
  if (GPU_API(GetDeviceCount)(&devices) != GPU_API(Success) || devices == 0)
    throw std::runtime_error("this is the " + build().backend +
                             " build, and it finds no GPU with a working driver");
  if (ranks::count() > 1 && !gpu_is_chosen(kokkos_arguments, KOKKOS_VERSION))
    kokkos_arguments.push_back("--kokkos-device-id=" +
                               std::to_string(ranks::number_on_node() % devices));
#endif
  // Kokkos 3.4 prints its advice on standard output; the report gives the same.
  kokkos_arguments.insert(kokkos_arguments.begin(), {"partita", "--kokkos-disable-warnings"});
  std::vector<char*> pointers;
  pointers.reserve(kokkos_arguments.size() + 1);
  for (std::string& argument : kokkos_arguments) pointers.push_back(argument.data());
  auto count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  Kokkos::initialize(count, pointers.data());
  the_main_instance = new_instance();
}

Runtime::~Runtime() {
  if (!first_) return;
  std::shared_ptr<void> stream = the_main_instance->stream;  // must outlive its instance
  the_main_instance.reset();
  stream.reset();
  Kokkos::finalize();
}

const Instance& main_instance() { return *the_main_instance; }

const Build& build() {
  static const Build build{configuration::version,
                           configuration::backend,
                           std::to_string(KOKKOS_VERSION / 10000) + "." +
                               std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                               std::to_string(KOKKOS_VERSION % 100),
                           PARTITA_KOKKOS_KERNELS != 0,
                           configuration::compiler,
                           configuration::flags,
                           on_gpu,
                           lanes};
  return build;
}

Machine machine() {
  Machine found;
  found.cpu = cpu_name();
  found.threads = Space().concurrency();
  found.ranks = ranks::count();
  found.tool_loaded = Kokkos::Profiling::profileLibraryLoaded();
#ifdef PARTITA_GPU
  const gpu::Properties& properties = gpu_properties();
  found.device = properties.name;
  found.cache_bytes = gpu_cache_bytes(gpu_architecture(), properties.l2CacheSize);
  found.gpu_shares_host_memory = properties.integrated != 0;
#else
  found.device = found.cpu;
  static const double cache_bytes = cpu_cache_bytes(cpus_of_threads());
  found.cache_bytes = cache_bytes;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  found.threads_bound = omp_get_proc_bind() != omp_proc_bind_false;
#endif
  return found;
}

double free_gpu_bytes() {
  std::size_t free = 0;
#ifdef PARTITA_GPU
  std::size_t total = 0;
  gpu::check(GPU_API(MemGetInfo)(&free, &total));
#endif
  return static_cast<double>(free);
}

// Counts the ranks whose GPU has this one's identifier. Some AMD cards all report the same one, so
// the count is capped at the ranks on this node.
int ranks_on_own_gpu() {
  std::array<char, 16> own{};
#ifdef PARTITA_GPU
  std::memcpy(own.data(), gpu_identifier().bytes, own.size());
#endif
  const auto all = ranks::gather(own);
  return std::min(static_cast<int>(std::count(all.begin(), all.end(), own)),
                  ranks::count_on_node());
}

double gpu_cache_bytes(const std::string& architecture, double l2_bytes) {
  constexpr double infinity_cache = 256 << 20;
  const bool mi300 = architecture.rfind("gfx94", 0) == 0 || architecture.rfind("gfx950", 0) == 0;
  return mi300 ? infinity_cache : l2_bytes;
}

ProfilingRegion::ProfilingRegion(const std::string& name) {
  Kokkos::Profiling::pushRegion("partita::" + name);
}

ProfilingRegion::~ProfilingRegion() { Kokkos::Profiling::popRegion(); }

}  // namespace partita
