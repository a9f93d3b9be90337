#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace partita {

// The standard fixes mt19937_64's output but not its distributions or std::shuffle, so a seed gives
// the same layout everywhere only if we draw from the raw engine.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least +
           static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (auto left = static_cast<std::int64_t>(items.size()); left > 1; --left)
      std::iter_swap(items.begin() + (left - 1), items.begin() + between(0, left - 1));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace partita
