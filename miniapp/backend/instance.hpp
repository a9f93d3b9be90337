// The mini-app's own instance, and the ways to copy on it.
#pragma once

#include <cstdint>
#include <memory>

#include "miniapp/support/library.hpp"
#include "partita/backend/instance.hpp"

namespace partita {

// The instance that every strategy but `instances` launches on.
const Instance& main_instance();

// A fence that a host thread may call inside a parallel loop. Host launches block, so there it is
// nothing.
void finish_queued_work(const Instance& instance);

// Host memory that a GPU can copy to and from while the host goes on.
std::shared_ptr<double> pinned_doubles(std::int64_t count);

// Queues a copy between the device's memory and pinned memory, either way.
void copy_doubles(const Instance& instance, double* to, const double* from, std::int64_t count);

}  // namespace partita
