#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita {

// Where a View's box lies. All indices are those of its level.
struct BoxPlace {
  int level;
  std::int64_t lo[3];      // its lowest cell
  std::int64_t corner[3];  // the cell at the View's index 0, which is lo less the ghosts
};

// A kernel captures this, and reads `places[b]`.
class BoxPlaces {
 public:
  BoxPlaces() = default;
  explicit BoxPlaces(detail::Array<BoxPlace> table) : table_(std::move(table)) {}

  KOKKOS_FORCEINLINE_FUNCTION const BoxPlace& operator[](int b) const { return table_(b); }

 private:
  detail::Array<BoxPlace> table_;
};

}  // namespace partita
