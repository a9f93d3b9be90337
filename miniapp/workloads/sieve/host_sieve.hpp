// The sieve's inner loops for a CPU thread.
#pragma once

#include "miniapp/workloads/sieve/segment.hpp"

namespace partita::sieve {

// `scratch` has room for the segment and eight bytes more.
void sieve_on_host(std::uint8_t* scratch, const Segment& segment, const Patterns& patterns,
                   const PrimeList& list);

// Crosses off the multiples of the large primes in a part of the window that this thread owns.
void cross_off_large_on_host(std::uint8_t* window, std::uint64_t first_byte, std::uint32_t bytes,
                             const PrimeList& list);

}  // namespace partita::sieve
