// The sieve's inner loops for a CPU thread.
#pragma once

#include "miniapp/workloads/sieve/segment.hpp"

namespace partita::sieve {

// `scratch` has room for the segment and eight bytes more.
void sieve_on_host(std::uint8_t* scratch, const Segment& segment, const Patterns& patterns,
                   const PrimeList& list);

constexpr std::uint32_t most_host_share = 256 << 20;  // of a window, for one thread

// A bucket holds the bits that are still to be set in a block of the window. Its odd size keeps the
// buckets' ends in different sets of the cache.
constexpr std::uint32_t bucket_block = 512 << 10;
constexpr std::uint32_t bucket_bits = bucket_block / 8 + 16;

inline std::int64_t bucket_room_for(std::int64_t bytes) {
  return (bytes + bucket_block - 1) / bucket_block * bucket_bits;
}

// Crosses off the multiples of the large primes in a part of the window that this thread owns.
void cross_off_large_on_host(std::uint8_t* window, std::uint64_t first_byte, std::uint32_t bytes,
                             const PrimeList& list, std::uint32_t* bucket_room);

}  // namespace partita::sieve
