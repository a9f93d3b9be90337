// Execution-space instances and events, for code that need not include Kokkos.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace partita::detail {

struct Instance;

// On a GPU, an instance with a stream of its own. On a host, the default one.
Instance new_instance();

// Kokkos Tools see these under every version.
void fence(const Instance& instance);
void fence_all();

// Gives a Kokkos tool the event "partita::fused LABEL" or "partita::chain LABEL". It sees only the
// user's label otherwise, and could not tell such a launch from one for a single box.
void mark_for_tools(const char* kind, const std::string& label);

// Throws std::runtime_error if a GPU refused the calling thread's last launch.
void check_last_launch();

// A fence that a host thread may call inside a parallel loop. Host launches block, so there it is
// nothing.
void finish_queued_work(const Instance& instance);

// Host memory that a GPU can copy to and from while the host goes on.
std::shared_ptr<std::byte[]> pinned_bytes(std::size_t count);

// Memory that kernels can reach: the device's if it has room to spare, and otherwise pinned.
std::shared_ptr<std::byte[]> device_or_host_bytes(std::size_t count);

// Queues a copy between the device's memory and pinned memory, either way.
void copy_bytes(const Instance& instance, std::byte* to, const std::byte* from, std::size_t count);

// Makes the allocation that Kokkos would otherwise make in a team launch, which may be a timed one.
void reserve_team_scratch(const Instance& instance);

// A point in an instance's queue. Host launches block, so there it is reached when it is recorded.
class Event {
 public:
  enum class Purpose { ordering, timing };

  explicit Event(Purpose purpose = Purpose::ordering);

  void record(const Instance& instance);

  // Later launches on `instance` wait for the recorded point; the calling thread does not.
  void hold(const Instance& instance) const;

  // Both must be timing events that have been reached.
  double seconds_since(const Event& earlier) const;

 private:
  std::shared_ptr<void> state_;
};

}  // namespace partita::detail
