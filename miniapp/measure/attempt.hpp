#pragma once

#include <optional>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/value.hpp"
#include "partitions/input_error.hpp"

namespace partita {

struct Setback {
  std::string reason;
  bool failed;  // in the backend; otherwise the work is Unsupported
};

// Does the work, or says why not, so that one result's trouble need not end the run. Under MPI a
// failure does end it, since the other ranks would wait for this one.
template <class Work>
std::optional<Setback> attempt(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Unsupported& reason) {
    return Setback{reason.what(), false};
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    if (ranks::count() > 1) throw;
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return Setback{lacks_memory ? "out of memory" : error.what(), true};
  }
}

}  // namespace partita
