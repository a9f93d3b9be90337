#pragma once

#include <array>
#include <cstdint>

namespace partita {

// A value in [1, 2) that depends on the cell alone, so answers do not depend on how cells are cut.
constexpr double seed(std::int64_t i, std::int64_t j, std::int64_t k, int component) {
  using Word = std::uint32_t;
  Word x = Word(i) * 73856093U + Word(j) * 19349663U + Word(k) * 83492791U +
           Word(component) * 2654435761U + 12345U;
  x ^= x >> 15;
  x *= 2246822519U;
  x ^= x >> 13;
  return 1 + static_cast<std::int32_t>(x >> 8) / 16777216.0;
}

inline double seed_at(const std::array<std::int64_t, 3>& cell, int component) {
  return seed(cell[0], cell[1], cell[2], component);
}

}  // namespace partita
