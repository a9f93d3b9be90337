// The mini-app's own instance.
#pragma once

#include "miniapp/support/library.hpp"
#include "partita/backend/instance.hpp"

namespace partita {

// The instance that every strategy but `instances` launches on.
const Instance& main_instance();

}  // namespace partita
