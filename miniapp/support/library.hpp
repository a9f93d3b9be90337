// The mini-app is released together with the library, so it may use the library's internals.
#pragma once

namespace partita {

namespace detail {}
using namespace detail;

}  // namespace partita
