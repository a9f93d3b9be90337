// The limits of NVIDIA's GPUs, by compute capability, which launch bounds need at compile time.
#pragma once

#include <algorithm>
#include <initializer_list>

namespace partita::detail {

// The threads that a CUDA multiprocessor holds. 860 is compute capability 8.6. One that is newer
// than those listed gets the least that any since 8.0 has.
constexpr unsigned multiprocessor_threads(int architecture) {
  for (const int large : {600, 610, 620, 700, 720, 800, 900, 1000, 1030})
    if (architecture == large) return 2048;
  return architecture > 800 ? 1536 : 1024;
}

// A launch that asks for more resident threads than its GPU holds finds no block size, and aborts.
constexpr unsigned fewest_multiprocessor_threads(std::initializer_list<int> architectures) {
  unsigned fewest = 2048;
  for (const int one : architectures) fewest = std::min(fewest, multiprocessor_threads(one));
  return fewest;
}

}  // namespace partita::detail
