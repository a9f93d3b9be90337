// The mini-app's own instance.
#pragma once

#include "partita/schedulers.hpp"

namespace partita {

// The instance that every strategy but `instances` launches on.
const Instance& main_instance();

}  // namespace partita
