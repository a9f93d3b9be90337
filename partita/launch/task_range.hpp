#pragma once

#include <stdexcept>
#include <string>

namespace partita::detail {

// Throws std::out_of_range unless [first, end) lies among `count` boxes or parts.
inline void require_range(const char* what, int first, int end, int count) {
  if (first < 0 || end < first || end > count)
    throw std::out_of_range("partita: a task has " + std::string(what) + " from " +
                            std::to_string(first) + " up to " + std::to_string(end) +
                            ", but there are " + std::to_string(count));
}

}  // namespace partita::detail
