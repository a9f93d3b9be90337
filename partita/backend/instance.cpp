#include "partita/backend/instance.hpp"

#include <algorithm>
#include <chrono>

#include "partita/backend/gpu_api.hpp"

namespace partita::detail {
namespace {

// Kokkos 3.4 does not tell tools about its fences.
template <class Fence>
void announced(const Fence& fence) {
#if KOKKOS_VERSION < 30500
  std::uint64_t handle = 0;
  Kokkos::Tools::beginFence("partita::fence", 0, &handle);
  fence();
  Kokkos::Tools::endFence(handle);
#else
  fence();
#endif
}

}  // namespace

Instance new_instance() {
#ifdef PARTITA_GPU
  Instance instance = gpu::make_instance();
  reserve_team_scratch(instance);
  return instance;
#else
  return {};
#endif
}

void fence(const Instance& instance) {
  announced([&] { instance.space.fence(); });
}

void fence_all() {
  announced([] { Kokkos::fence(); });
  check_last_launch();
}

void mark_for_tools(const char* kind, const std::string& label) {
  if (Kokkos::Tools::profileLibraryLoaded())
    Kokkos::Tools::markEvent(std::string("partita::") + kind + ' ' + label);
}

void check_last_launch() {
#ifdef PARTITA_GPU
  gpu::check(GPU_API(GetLastError)());
#endif
}

void finish_queued_work(const Instance& instance) {
  if (on_gpu) fence(instance);
}

// A host's scratch grows on demand. On a GPU, Kokkos 4 allocates in every team launch, even zero
// bytes, for as long as the instance has no level-1 scratch.
void reserve_team_scratch(const Instance& instance) {
  if (on_gpu && KOKKOS_VERSION < 30500) return;
  using Teams = Kokkos::TeamPolicy<Space>;
  constexpr int bytes = on_gpu ? 8 : most_scratch_bytes;
  Kokkos::parallel_for("partita::reserve scratch",
                       Teams(instance.space, 1, 1).set_scratch_size(1, Kokkos::PerTeam(bytes)),
                       KOKKOS_LAMBDA(const Teams::member_type& /*team*/){});
}

#ifdef PARTITA_GPU

std::shared_ptr<std::byte[]> pinned_bytes(std::size_t count) {
  void* bytes = nullptr;
  gpu::check(gpu::allocate_pinned(&bytes, count));
  return {static_cast<std::byte*>(bytes), [](std::byte* owned) { (void)gpu::free_pinned(owned); }};
}

std::shared_ptr<std::byte[]> device_or_host_bytes(std::size_t count) {
  constexpr std::size_t left_for_tables = std::size_t{1} << 30;
  std::size_t free = 0;
  std::size_t all = 0;
  gpu::check(GPU_API(MemGetInfo)(&free, &all));
  void* bytes = nullptr;
  if (free >= count + left_for_tables && GPU_API(Malloc)(&bytes, count) == GPU_API(Success))
    return {static_cast<std::byte*>(bytes), [](std::byte* owned) { (void)GPU_API(Free)(owned); }};
  (void)GPU_API(GetLastError)();
  return pinned_bytes(count);
}

void copy_bytes(const Instance& instance, std::byte* to, const std::byte* from, std::size_t count) {
  gpu::check(
      GPU_API(MemcpyAsync)(to, from, count, GPU_API(MemcpyDefault), gpu::stream_of(instance)));
}

using NativeEvent = GPU_API(Event_t);

Event::Event(Purpose purpose) {
  NativeEvent event = nullptr;
  gpu::check(GPU_API(EventCreateWithFlags)(
      &event, purpose == Purpose::timing ? GPU_API(EventDefault) : GPU_API(EventDisableTiming)));
  state_.reset(event, [](NativeEvent owned) { (void)GPU_API(EventDestroy)(owned); });
}

void Event::record(const Instance& instance) {
  gpu::check(
      GPU_API(EventRecord)(static_cast<NativeEvent>(state_.get()), gpu::stream_of(instance)));
}

void Event::hold(const Instance& instance) const {
  gpu::check(GPU_API(StreamWaitEvent)(gpu::stream_of(instance),
                                      static_cast<NativeEvent>(state_.get()), 0));
}

double Event::seconds_since(const Event& earlier) const {
  float milliseconds = 0;
  gpu::check(GPU_API(EventElapsedTime)(&milliseconds,
                                       static_cast<NativeEvent>(earlier.state_.get()),
                                       static_cast<NativeEvent>(state_.get())));
  return milliseconds / 1e3;
}

#else

std::shared_ptr<std::byte[]> pinned_bytes(std::size_t count) {
  return std::make_unique<std::byte[]>(count);
}

std::shared_ptr<std::byte[]> device_or_host_bytes(std::size_t count) { return pinned_bytes(count); }

void copy_bytes(const Instance& /*instance*/, std::byte* to, const std::byte* from,
                std::size_t count) {
  std::copy_n(from, count, to);
}

using Moment = std::chrono::steady_clock::time_point;

Event::Event(Purpose purpose) {
  if (purpose == Purpose::timing) state_ = std::make_shared<Moment>();
}

void Event::record(const Instance& /*instance*/) {
  if (state_) *static_cast<Moment*>(state_.get()) = std::chrono::steady_clock::now();
}

void Event::hold(const Instance& /*instance*/) const {}

double Event::seconds_since(const Event& earlier) const {
  return std::chrono::duration<double>(*static_cast<Moment*>(state_.get()) -
                                       *static_cast<Moment*>(earlier.state_.get()))
      .count();
}

#endif

}  // namespace partita::detail
