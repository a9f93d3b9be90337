// What it takes to sieve one segment, whatever the hardware. Nothing is carried from one segment to
// the next, so they can be dealt like cells, but each must find every prime's first multiple.
#pragma once

#include <cmath>

#include "miniapp/workloads/sieve/presieve.hpp"

namespace partita::sieve {

// Scratch is written as bytes or as 32-bit words, and read as 64-bit words.
using Word [[gnu::may_alias]] = std::uint64_t;
using HalfWord [[gnu::may_alias]] = std::uint32_t;

struct Segment {
  std::uint64_t first_byte;   // a multiple of 8
  std::uint32_t bytes;        // likewise
  const std::uint8_t* large;  // the multiples of large primes, already crossed off; or null

  // No composite here needs a larger prime.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t prime_limit() const {
    const double root = sqrt(wheel * static_cast<double>(first_byte + bytes)) + 1;
    return static_cast<std::uint32_t>(lesser<double>(root, ~std::uint32_t{0}));
  }
};

}  // namespace partita::sieve
