#include "partita/backend/streams.hpp"

#include "partita/backend/gpu_api.hpp"

namespace partita::detail {

Streams::Streams([[maybe_unused]] int count) {
#ifdef PARTITA_GPU
  for (int stream = 0; stream < count; ++stream)
    reserve_team_scratch(instances_.emplace_back(gpu::make_instance()));
#endif
}

// A wait is for what the event had recorded when it was queued, so one event serves them all.
void Streams::fork_from(const Space& space) {
  event_.record({nullptr, space});
  for (const Instance& instance : instances_) event_.hold(instance);
}

void Streams::join_into(const Space& space) {
  for (const Instance& instance : instances_) {
    event_.record(instance);
    event_.hold({nullptr, space});
  }
}

}  // namespace partita::detail
